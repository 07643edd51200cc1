// Runs ./workflow.yaml with OpenFn's runtime and its HTTP adaptor, against a mock on loopback.
// The mock answers a GET from ./replies.json, and saves whatever is posted in ./received.json.

import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

import run from '@openfn/runtime';
import * as acorn from 'acorn';
import * as yaml from 'yaml';

/**
 * @typedef {{ source_job?: string, target_job: string, condition_type: string, condition_expression?: string }} Edge
 * @typedef {{ jobs: Record<string, { body: string }>, edges: Record<string, Edge> }} Workflow
 */

const ADAPTOR = '@openfn/language-http';

/**
 * Makes a job into the module that the runtime takes: the adaptor is imported, and the top-level
 * calls are exported as a list. OpenFn's compiler also expands `$` and `.then`, which these jobs avoid.
 * @param {string} code
 * @returns {string}
 */
function compile(code) {
  /** @type {string[]} */ const setup = [];
  /** @type {string[]} */ const operations = [];
  for (const node of acorn.parse(code, { ecmaVersion: 'latest', sourceType: 'module' }).body) {
    if (node.type === 'ExpressionStatement' && node.expression.type === 'CallExpression') {
      operations.push(code.slice(node.expression.start, node.expression.end));
    } else {
      setup.push(code.slice(node.start, node.end));
    }
  }
  const imports = `import { each, fn, get, post } from '${ADAPTOR}'; export * from '${ADAPTOR}';`;
  return [imports, ...setup, `export default [${operations.join(', ')}];`].join('\n');
}

/**
 * @param {Workflow} workflow
 * @param {string} baseUrl
 */
function steps({ jobs, edges }, baseUrl) {
  return Object.entries(jobs).map(([id, { body }]) => {
    const leaving = Object.values(edges).filter(edge => edge.source_job === id);
    const next = leaving.map(edge => [edge.target_job, edge.condition_expression ?? edge.condition_type]);
    return { id, expression: compile(body), configuration: { baseUrl }, next: Object.fromEntries(next) };
  });
}

/** @type {Record<string, unknown>} */
const replies = JSON.parse(await readFile('replies.json', 'utf8'));
/** @type {[string, unknown][]} */
const received = [];
const server = createServer(async (request, response) => {
  const path = request.url ?? '';
  if (request.method === 'POST') received.push([path, await json(request)]);
  const reply = request.method === 'POST' ? { id: received.length } : replies[path];
  response.writeHead(reply ? 200 : 404, { 'content-type': 'application/json' });
  response.end(JSON.stringify(reply ?? {}));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
try {
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  const workflow = yaml.parse(await readFile('workflow.yaml', 'utf8'));
  const path = fileURLToPath(new URL(`node_modules/${ADAPTOR}`, import.meta.url));
  const plan = { workflow: { steps: steps(workflow, `http://127.0.0.1:${port}`) } };
  await run(plan, {}, { linker: { modules: { [ADAPTOR]: { path } } } });
  await writeFile('received.json', JSON.stringify(received));
} finally {
  server.closeAllConnections();
  server.close();
}

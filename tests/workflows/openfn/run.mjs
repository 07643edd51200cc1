// Runs ./workflow.yaml or ./workflow.json with OpenFn's runtime and adaptors, against a mock on loopback.
// ./scenes.json lists the runs. Each has its input, further settings for its credentials, and the mock's
// reply to each method and path: a number is a status. What each sent to the mock is saved in ./received.json.

import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

import Project from '@openfn/project';
import run from '@openfn/runtime';
import * as acorn from 'acorn';
import * as walk from 'acorn-walk';
import * as yaml from 'yaml';

/**
 * @typedef {{ source_job?: string, target_job: string, condition_type: string, condition_expression?: string }} Edge
 * @typedef {{ jobs: Record<string, { adaptor?: string, body: string }>, edges: Record<string, Edge> }} Workflow
 * @typedef {{ input?: any, settings?: object, replies: Record<string, unknown> }} Scene
 * @typedef {{ id: string, adaptor?: string, expression?: string, next?: any }} Step
 */

const HTTP = '@openfn/language-http';

/** @param {string} code */
const parse = code => acorn.parse(code, { ecmaVersion: 'latest', sourceType: 'module' });

/**
 * Makes each argument that uses `$` a function of the state.
 * @param {string} code
 * @returns {string}
 */
function expandLazyState(code) {
  /** @type {Map<number, string>} */ const inserted = new Map();
  walk.ancestor(parse(code), {
    Identifier({ name }, _, path) {
      if (name !== '$') return;
      const argument = path.find((_, at) => path[at - 1]?.type === 'CallExpression' && !path.slice(at).some(isCall));
      if (argument) inserted.set(argument.start, '$ => (').set(argument.end, ')');
    },
  });
  return code.split('').map((letter, at) => (inserted.get(at) ?? '') + letter).join('');
}

/** @param {acorn.Node} node */
const isCall = node => node.type === 'CallExpression';

/**
 * Makes a job into the module that the runtime takes: what the adaptor exports is imported, and the
 * top-level calls are exported as a list. OpenFn's compiler also expands `.then`, which these jobs avoid.
 * @param {string} job
 * @param {string} adaptor
 * @returns {Promise<string>}
 */
async function compile(job, adaptor) {
  const code = expandLazyState(job);
  /** @type {string[]} */ const setup = [];
  /** @type {string[]} */ const operations = [];
  for (const node of parse(code).body) {
    if (node.type === 'ExpressionStatement' && isCall(node.expression)) {
      operations.push(code.slice(node.expression.start, node.expression.end));
    } else {
      setup.push(code.slice(node.start, node.end));
    }
  }
  const names = Object.keys(await import(adaptor)).filter(name => name !== 'default');
  const imports = `import { ${names.join(', ')} } from '${adaptor}'; export * from '${adaptor}';`;
  return [imports, ...setup, `export default [${operations.join(', ')}];`].join('\n');
}

/** @returns {Promise<{ steps: Step[], start?: string }>} */
async function fromYaml() {
  /** @type {Workflow} */
  const { jobs, edges } = yaml.parse(await readFile('workflow.yaml', 'utf8'));
  const steps = Object.entries(jobs).map(([id, { adaptor, body }]) => {
    const leaving = Object.values(edges).filter(edge => edge.source_job === id);
    const next = leaving.map(edge => [edge.target_job, edge.condition_expression ?? edge.condition_type]);
    return { id, adaptor, expression: body, next: Object.fromEntries(next) };
  });
  return { steps };
}

/**
 * Loads workflow.json with OpenFn's own library for project folders.
 * @returns {Promise<{ steps: Step[], start?: string }>}
 */
async function fromJson() {
  const workspace = { dirs: { workflows: '.' }, formats: { workflow: 'json' } };
  await writeFile('openfn.yaml', yaml.stringify({ project: { id: 'test' }, workspace }));
  const [workflow] = (await Project.from('fs', { root: '.' })).workflows;
  return { steps: /** @type {Step[]} */ (workflow.steps), start: workflow.start };
}

/**
 * What one run sends to the mock, as pairs of a path and a body.
 * @param {{ steps: Step[], start?: string }} workflow
 * @param {Scene} scene
 */
async function play(workflow, { input, settings, replies }) {
  /** @type {[string, unknown][]} */
  const received = [];
  const server = createServer(async (request, response) => {
    const [path] = (request.url ?? '').split('?');
    const sends = request.method !== 'GET';
    if (sends) received.push([path, await json(request)]);
    const reply = replies[`${request.method} ${path}`] ?? (sends ? { id: received.length } : 404);
    response.writeHead(typeof reply === 'number' ? reply : 200, { 'content-type': 'application/json' });
    response.end(JSON.stringify(typeof reply === 'number' ? {} : reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
    const configuration = { baseUrl: `http://127.0.0.1:${port}`, ...settings };
    /** @type {Record<string, { path: string }>} */ const modules = {};
    const steps = await Promise.all(
      workflow.steps.map(async step => {
        if (!step.expression) return step;
        const adaptor = step.adaptor?.replace(/@latest$/, '') ?? HTTP;
        modules[adaptor] = { path: fileURLToPath(new URL(`node_modules/${adaptor}`, import.meta.url)) };
        return { ...step, expression: await compile(step.expression, adaptor), configuration };
      }),
    );
    const plan = { workflow: { steps }, options: { start: workflow.start } };
    await run(plan, { data: input }, { linker: { modules } });
    return received;
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

const workflow = await (process.argv[2] === 'workflow.json' ? fromJson() : fromYaml());
/** @type {Scene[]} */
const scenes = JSON.parse(await readFile('scenes.json', 'utf8'));
const received = await Promise.all(scenes.map(scene => play(workflow, scene)));
await writeFile('received.json', JSON.stringify(received));

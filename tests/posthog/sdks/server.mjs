// Uses posthog-node as the prompts say. Its arguments are the package's name and the host.

const [, , name, host] = process.argv
/** @type {typeof import('posthog-node')} */
const { PostHog } = await import(name)

/** @type {(mark: string) => import('posthog-node').BeforeSendFn} */
const marking = (mark) => (event) => ({ ...event, properties: { ...event.properties, mark } })

const client = new PostHog('phc_trial', {
  host,
  before_send: marking('before_send'),
  metrics: { serviceName: 'shop' },
  logs: { serviceName: 'shop' },
})
const flags = await client.evaluateFlags('7', { flagKeys: ['export', 'other'] })
client.withContext({ distinctId: '7' }, () => {
  client.capture({ event: 'paid', properties: { on: [flags.isEnabled('export'), flags.isEnabled('other')] } })
  client.captureException(new RangeError('no stock'))
  client.logger.info('order shipped', { boxes: 2 })
})
client.metrics.count('orders', 1, { attributes: { plan: 'free' } })
await client.shutdown(30_000)

const other = new PostHog('phc_trial', { host, beforeSend: marking('beforeSend') })
other.capture({ event: 'renamed', distinctId: '8' })
await other.shutdown(30_000)

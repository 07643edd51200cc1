name: Container arrivals and haulage
jobs:
  load-rates:
    name: Load haulage rates
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      sql(() => 'SELECT size_ft, rate_usd FROM haulage_rates');

      fn(state => {
        state.rates = Object.fromEntries(state.data.map(r => [r.size_ft, Number(r.rate_usd)]));
        state.run = { day: new Date().toISOString().slice(0, 10), port: state.portCode || 'TZDAR' };
        return state;
      });
  fetch-discharges:
    name: Fetch discharged containers
    adaptor: "@openfn/language-http@latest"
    body: |
      get(`/terminals/${$.run.port}/discharges`, { query: { date: $.run.day } }).then(state => {
        const containers = [];
        for (const unit of state.data.units) {
          containers.push({
            number: unit.equipmentReference,
            billOfLading: unit.transportDocumentReference,
            size: unit.isoCode.startsWith('4') ? 40 : 20,
            consignee: unit.parties.consignee.name,
            freeUntil: unit.lastFreeDay,
          });
        }
        return { ...state, containers };
      });
  check-customs:
    name: Check customs
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/declarations/status', { bills: $.containers.map(c => c.billOfLading) });

      fn(state => {
        const answers = state.data.declarations;
        state.containers = state.containers.map(c => {
          const answer = answers.find(a => a.bl_number === c.billOfLading);
          return { ...c, customs: { released: answer?.state === 'RELEASED', lane: answer?.channel ?? 'unknown' } };
        });
        return state;
      });
  plan-moves:
    name: Plan the moves
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(({ containers, rates, run }) => {
        const moves = containers
          .filter(c => c.customs.released)
          .map(c => ({ container: c.number, deliverTo: c.consignee, deadline: c.freeUntil, cost: rates[c.size] }));
        const held = containers.filter(c => !c.customs.released);
        return { moves, held, run };
      });
  book-trucks:
    name: Book trucks
    adaptor: "@openfn/language-http@latest"
    body: |
      each(
        $.moves,
        post('/haulage/jobs', {
          unit_no: $.data.container,
          pickup: $.run.port,
          customer: $.data.deliverTo,
          collect_by: $.data.deadline,
          agreed_price: $.data.cost,
        })
      );
  list-held:
    name: List held containers
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      appendValues('1heldContainers', state => ({
        range: 'Held!A1:D1',
        values: state.held.map(h => [state.run.day, h.number, h.customs.lane, h.freeUntil]),
      }));
triggers:
  cron: { type: cron, cron_expression: "0 6 * * *" }
edges:
  cron->load-rates: { source_trigger: cron, target_job: load-rates, condition_type: always }
  load-rates->fetch-discharges: { source_job: load-rates, target_job: fetch-discharges, condition_type: on_job_success }
  fetch-discharges->check-customs: { source_job: fetch-discharges, target_job: check-customs, condition_type: on_job_success }
  check-customs->plan-moves: { source_job: check-customs, target_job: plan-moves, condition_type: on_job_success }
  plan-moves->book-trucks: { source_job: plan-moves, target_job: book-trucks, condition_type: on_job_success }
  plan-moves->list-held: { source_job: plan-moves, target_job: list-held, condition_type: on_job_success }

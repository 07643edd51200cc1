name: Water point inspections from Kobo
jobs:
  fetch-inspections:
    name: Fetch new inspections
    adaptor: "@openfn/language-kobotoolbox@latest"
    body: |
      // Run by hand with { "manualCursor": "2025-01-01" } to backfill.
      cursor(state => state.manualCursor || state.cursor, { defaultValue: '2025-01-01T00:00:00' });

      getSubmissions('aWp7Inspect2025xyz', {
        query: { _submission_time: { $gt: $.cursor } },
      });

      fn(state => {
        console.log(`Fetched ${state.data.length} inspections`);
        return { ...state, submissions: state.data };
      });

      cursor('now');
  screen-inspections:
    name: Drop incomplete inspections
    adaptor: "@openfn/language-common@latest"
    body: |
      const isComplete = s =>
        s['site/waterpoint_id'] &&
        s['site/village'] &&
        s['check/pump_status'] &&
        s['check/chlorine_mgl'] !== undefined &&
        s.inspection_date;

      fn(state => {
        state.inspections = state.submissions.filter(isComplete);
        state.skippedCount = state.submissions.length - state.inspections.length;
        delete state.submissions;
        return state;
      });
  save-inspections:
    name: Save to the WASH database
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      upsertMany('inspection', 'kobo_uuid', state =>
        state.inspections.map(row => ({
          kobo_uuid: row._uuid,
          water_point: row['site/waterpoint_id'],
          community: row['site/village'],
          functionality: row['check/pump_status'],
          free_chlorine: parseFloat(row['check/chlorine_mgl']),
          inspected_on: row.inspection_date,
          remarks: row['check/remarks'] || '',
          received_at: row._submission_time,
        }))
      );
  open-repair-tickets:
    name: Open repair tickets
    adaptor: "@openfn/language-http@latest"
    body: |
      fn(state => {
        state.brokenPumps = state.inspections.filter(i => i['check/pump_status'] === 'broken');
        state.ticketNumbers = [];
        return state;
      });

      each(
        $.brokenPumps,
        post('/api/tickets', {
          title: `Pump down at ${$.data['site/village']}`,
          asset: $.data['site/waterpoint_id'],
          reportedOn: $.data.inspection_date,
        }).then(state => {
          state.ticketNumbers.push(state.data.number);
          return state;
        })
      );
  email-engineer:
    name: Email the district engineer
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send(state => ({
        from: 'wash@example.org',
        to: state.reportRecipient ?? 'engineer@example.org',
        subject: `${state.brokenPumps.length} pumps need repair`,
        text: [
          ...state.brokenPumps.map(p => `${p['site/waterpoint_id']} (${p['site/village']})`),
          `Tickets: ${state.ticketNumbers.join(', ')}`,
          `Incomplete forms skipped: ${state.skippedCount}`,
        ].join('\n'),
      }));
triggers:
  cron: { type: cron, cron_expression: "0 18 * * *" }
edges:
  cron->fetch-inspections: { source_trigger: cron, target_job: fetch-inspections, condition_type: always }
  fetch-inspections->screen-inspections: { source_job: fetch-inspections, target_job: screen-inspections, condition_type: on_job_success }
  screen-inspections->save-inspections:
    source_job: screen-inspections
    target_job: save-inspections
    condition_type: js_expression
    condition_expression: "!state.errors && state.inspections.length > 0"
  save-inspections->open-repair-tickets: { source_job: save-inspections, target_job: open-repair-tickets, condition_type: on_job_success }
  open-repair-tickets->email-engineer: { source_job: open-repair-tickets, target_job: email-engineer, condition_type: on_job_success }

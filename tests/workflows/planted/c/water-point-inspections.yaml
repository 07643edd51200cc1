name: Water point inspections from Kobo
jobs:
  fetch-inspections:
    name: Fetch inspections
    adaptor: "@openfn/language-kobotoolbox@latest"
    body: |
      // Start a manual run with { "manualCursor": "...", "formId": "..." } to backfill
      cursor(state => state.manualCursor || state.cursor, { defaultValue: '2025-01-01T00:00:00' });

      getSubmissions(state => state.formId || 'aWp4Inspection2025xYz', {
        query: { _submission_time: { $gte: $.cursor } },
      });

      fn(state => {
        state.submissions = state.data;
        console.log(state.submissions.length, 'submissions fetched');
        return state;
      });

      cursor('start');
  screen-inspections:
    name: Drop incomplete inspections
    adaptor: "@openfn/language-common@latest"
    body: |
      const isComplete = s =>
        s._uuid &&
        s.waterpoint_id &&
        s.inspection_date &&
        s.village &&
        s.pump_status &&
        s.ecoli_count !== undefined;

      fn(state => {
        const { submissions, data, references, ...rest } = state;
        const inspections = submissions.filter(isComplete);
        return {
          ...rest,
          inspections,
          skippedCount: submissions.length - inspections.length,
        };
      });
  save-inspections:
    name: Save to the asset database
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      each(
        '$.inspections[*]',
        upsert('inspection', 'kobo_uuid', state => ({
          kobo_uuid: state.data._uuid,
          asset_code: state.data.waterpoint_id,
          inspected_on: state.data.inspection_date,
          is_working: state.data.pump_status === 'functional',
          ecoli_cfu: Number(state.data.ecoli_count),
          remarks: state.data.comments || '',
          received_at: state.data._submission_time,
        }))
      );

      fn(state => {
        state.unsafePoints = state.inspections.filter(
          i => i.pump_status === 'broken' || Number(i.ecoli_count) > 10
        );
        return state;
      });
  email-engineer:
    name: Email the district engineer
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send(state => {
        const lines = state.unsafePoints.map(
          p => `- ${p.waterpoint_id} in ${p.village}: pump ${p.pump_status}, E. coli ${p.ecoli_count}`
        );
        return {
          from: 'wash@example.org',
          to: state.alertRecipient ?? 'engineer@example.org',
          subject: `${lines.length} water points need a visit`,
          text: `${lines.join('\n')}\n\n${state.skippedCount} incomplete forms were left out.`,
        };
      });

      fn(({ cursor }) => ({ cursor }));
triggers:
  cron: { type: cron, cron_expression: "0 5 * * *" }
edges:
  cron->fetch-inspections: { source_trigger: cron, target_job: fetch-inspections, condition_type: always }
  fetch-inspections->screen-inspections: { source_job: fetch-inspections, target_job: screen-inspections, condition_type: on_job_success }
  screen-inspections->save-inspections: { source_job: screen-inspections, target_job: save-inspections, condition_type: on_job_success }
  save-inspections->email-engineer:
    source_job: save-inspections
    target_job: email-engineer
    condition_type: js_expression
    condition_expression: "!state.errors && state.unsafePoints.length > 0"

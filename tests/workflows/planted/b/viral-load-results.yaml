name: Viral load results to the clinics
jobs:
  pull-results:
    name: Pull released results
    adaptor: "@openfn/language-http@latest"
    body: |
      cursor($.cursor, { defaultValue: 'yesterday' });

      get('/lis/results', { query: { test: 'VL', releasedAfter: $.cursor } });

      fn(state => {
        const toResult = row => ({
          accession: row.LabNo,
          artNumber: row.ClientID,
          copies: row.Result === 'TND' ? 0 : parseInt(row.Result, 10),
          testedOn: row.AnalysisDate,
          clinic: { code: row.SiteCode, name: row.SiteName },
        });
        return { cursor: state.cursor, labResults: state.data.rows.map(toResult) };
      });

      cursor('now');
  link-patients:
    name: Link to patients
    adaptor: "@openfn/language-openmrs@latest"
    body: |
      fn(state => ({ ...state, linked: [], unmatched: [] }));

      each(
        $.labResults,
        get('patient', { q: $.data.artNumber }).then(state => {
          const result = state.labResults[state.index];
          const [patient] = state.data.results;
          if (patient) {
            state.linked.push({ result, personUuid: patient.uuid });
          } else {
            state.unmatched.push(result.accession);
          }
          return state;
        })
      );
  write-observations:
    name: Write observations
    adaptor: "@openfn/language-openmrs@latest"
    body: |
      each(
        '$.linked[*]',
        create('obs', state => ({
          person: state.data.personUuid,
          concept: '856AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA',
          obsDatetime: state.data.result.testedOn,
          value: state.data.result.copies,
        }))
      );
  count-by-clinic:
    name: Count by clinic
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const byClinic = state.labResults.reduce((acc, r) => {
          acc[r.clinic.code] ??= { clinicName: r.clinic.name, tested: 0, unsuppressed: 0 };
          acc[r.clinic.code].tested += 1;
          if (r.copies >= 1000) acc[r.clinic.code].unsuppressed += 1;
          return acc;
        }, {});
        state.clinicCounts = Object.values(byClinic);
        return state;
      });
  send-digest:
    name: Send the digest
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send(state => {
        const lines = state.clinicCounts.map(c => `${c.clinicName}: ${c.unsuppressed} high of ${c.tested}`);
        for (const entry of state.unmatched) {
          lines.push(`No patient found for ${entry}`);
        }
        return {
          from: 'results@lab.example.org',
          to: 'art-coordinator@lab.example.org',
          subject: 'New viral load results',
          text: lines.join('\n'),
        };
      });
triggers:
  cron: { type: cron, cron_expression: "*/30 * * * *" }
edges:
  cron->pull-results: { source_trigger: cron, target_job: pull-results, condition_type: always }
  pull-results->link-patients: { source_job: pull-results, target_job: link-patients, condition_type: js_expression, condition_expression: "state.labResults?.length > 0 && !state.errors" }
  link-patients->write-observations: { source_job: link-patients, target_job: write-observations, condition_type: on_job_success }
  write-observations->count-by-clinic: { source_job: write-observations, target_job: count-by-clinic, condition_type: on_job_success }
  count-by-clinic->send-digest: { source_job: count-by-clinic, target_job: send-digest, condition_type: on_job_success }

name: Laboratory results into OpenMRS
jobs:
  accept-report:
    name: Accept the lab report
    adaptor: "@openfn/language-common@latest"
    body: |
      function need(obj, fields, what) {
        for (const f of fields) {
          if (obj[f] === undefined || obj[f] === null) {
            throw new Error(`${what} has no ${f}`);
          }
        }
      }

      fn(state => {
        const report = state.data;
        need(report, ['accession', 'patientIdentifier', 'collectedAt', 'clinicianEmail', 'results'], 'Report');
        report.results.forEach(r => need(r, ['loinc', 'value', 'unit', 'flag'], 'Result'));

        state.labReport = report;
        state.sendingLab = state.request?.headers?.['x-lab-id'] || 'unknown';
        return state;
      });
  match-patient:
    name: Match the patient
    adaptor: "@openfn/language-openmrs@latest"
    body: |
      get('patient', { q: $.labReport.patientIdentifier, v: 'default' }).then(state => {
        const matches = state.data.results;
        if (matches.length !== 1) {
          throw new Error(`Expected one patient, found ${matches.length}`);
        }
        state.patientUuid = matches[0].uuid;
        return state;
      });
  post-observations:
    name: Post the observations
    adaptor: "@openfn/language-openmrs@latest"
    body: |
      const concepts = {
        '718-7': '21AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA',
        '2160-0': '790AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA',
      };

      create('encounter', state => ({
        patient: state.patientUuid,
        encounterType: 'Lab Results',
        encounterDatetime: state.labReport.collectedAt,
        obs: state.labReport.results.map(result => ({
          concept: concepts[result.loinc],
          value: result.value,
          comment: result.note ?? '',
          accessionNumber: state.labReport.accession,
        })),
      }));

      fn(state => {
        state.encounterUuid = state.data.uuid;
        state.criticalResults = state.labReport.results.filter(r => ['HH', 'LL'].includes(r.flag));
        return state;
      });
  alert-clinician:
    name: Alert the clinician to critical values
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send(state => {
        const lines = state.criticalResults.map(c => `${c.loinc}: ${c.value} ${c.unit}`);
        return {
          from: 'lab@example.org',
          to: state.labReport.clinicianEmail,
          subject: `Critical result on sample ${state.labReport.accession}`,
          text: lines.join('\n'),
        };
      });
  acknowledge:
    name: Acknowledge to the lab
    adaptor: "@openfn/language-http@latest"
    body: |
      put(`/reports/${$.labReport.accession}/ack`, {
        status: 'filed',
        lab: $.sendingLab,
        emrReference: $.encounterUuid,
      });
  queue-unmatched:
    name: Queue an unmatched report
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      insert('unmatched_report', state => ({
        sample_id: state.labReport.accession,
        patient_id: state.labReport.patientIdentifier,
        raw: JSON.stringify(state.labReport),
        reason: JSON.stringify(state.errors),
      }));
triggers:
  webhook: { type: webhook }
edges:
  webhook->accept-report: { source_trigger: webhook, target_job: accept-report, condition_type: always }
  accept-report->match-patient: { source_job: accept-report, target_job: match-patient, condition_type: on_job_success }
  match-patient->post-observations: { source_job: match-patient, target_job: post-observations, condition_type: on_job_success }
  match-patient->queue-unmatched: { source_job: match-patient, target_job: queue-unmatched, condition_type: on_job_failure }
  post-observations->acknowledge: { source_job: post-observations, target_job: acknowledge, condition_type: on_job_success }
  post-observations->alert-clinician:
    source_job: post-observations
    target_job: alert-clinician
    condition_type: js_expression
    condition_expression: "!state.errors && state.criticalResults.length > 0"

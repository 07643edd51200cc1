name: Water samples from Kobo to the lab
jobs:
  fetch-samples:
    name: Fetch sample forms
    adaptor: "@openfn/language-kobotoolbox@latest"
    body: |
      cursor($.cursor, { defaultValue: '2025-01-01T00:00:00' });

      getSubmissions($.formId || 'aWq7sampleForm2025', {
        query: { _submission_time: { $gte: $.cursor } },
      });

      fn(state => {
        state.submissions = state.data;
        console.log(`Fetched ${state.submissions.length} forms`);
        return state;
      });

      cursor('now');
  screen-samples:
    name: Set incomplete forms aside
    adaptor: "@openfn/language-common@latest"
    body: |
      const isComplete = s =>
        Boolean(s.bottle_barcode && s.water_point_id && s.collected_on && s.source_type);

      fn(state => {
        state.samples = state.submissions.filter(isComplete);
        state.rejected = state.submissions.filter(s => !isComplete(s));
        state.accessions = [];
        return state;
      });
  register-in-lims:
    name: Register in the LIMS
    adaptor: "@openfn/language-http@latest"
    body: |
      each(
        $.samples,
        post('/api/samples', state => ({
          barcode: state.data.bottle_barcode,
          samplingPoint: state.data.water_point_id,
          dateSampled: state.data.collected_on,
          profile: state.data.source_type === 'piped' ? 'CHLORINATED' : 'RAW',
          remarks: state.data.field_notes,
          externalId: state.data._uuid,
        })).then(state => {
          state.accessions.push(state.data.accession_number);
          return state;
        })
      );
  update-register:
    name: Update the sample register
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      appendValues('1waterSampleRegister', {
        range: 'Samples!A1:E1',
        values: state =>
          state.samples.map((sample, i) => [
            state.accessions[i],
            sample.bottle_barcode,
            sample.water_point_id,
            sample.collected_on,
            sample.free_chlorine ?? 'not measured',
          ]),
      });
  chase-rejected:
    name: Chase incomplete forms
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send({
        from: 'lab@water.example.org',
        to: 'field-team@water.example.org',
        subject: 'Sample forms to correct',
        text: state => state.rejected.map(r => `Form ${r._id} by ${r._submitted_by}`).join('\n'),
      });
triggers:
  cron: { type: cron, cron_expression: "0 */4 * * *" }
edges:
  cron->fetch-samples: { source_trigger: cron, target_job: fetch-samples, condition_type: always }
  fetch-samples->screen-samples: { source_job: fetch-samples, target_job: screen-samples, condition_type: on_job_success }
  screen-samples->register-in-lims: { source_job: screen-samples, target_job: register-in-lims, condition_type: on_job_success }
  register-in-lims->update-register: { source_job: register-in-lims, target_job: update-register, condition_type: on_job_success }
  screen-samples->chase-rejected: { source_job: screen-samples, target_job: chase-rejected, condition_type: js_expression, condition_expression: "state.rejected.length > 0" }

name: Viral load results to OpenMRS
jobs:
  check-result:
    name: Check incoming result
    adaptor: "@openfn/language-common@latest"
    body: |
      // The lab system posts { messageId, result: { ... } }
      fn(state => {
        const { sampleId, artNumber, collectedOn, copiesPerMl, clinicEmail } = state.data.result ?? {};

        if (!sampleId || !artNumber || !collectedOn || !clinicEmail) {
          throw new Error(`Incomplete result in message ${state.data.messageId}`);
        }
        if (!Number.isFinite(copiesPerMl)) {
          throw new Error(`Sample ${sampleId} has no numeric result`);
        }

        state.messageId = state.data.messageId;
        state.labResult = state.data.result;
        state.unsuppressed = copiesPerMl >= (state.threshold ?? 1000);
        return state;
      });
  match-patient:
    name: Match patient
    adaptor: "@openfn/language-openmrs@latest"
    body: |
      get('patient', { q: $.labResult.artNumber, v: 'full' });

      fn(state => {
        const matches = state.data.results;
        if (matches.length !== 1) {
          throw new Error(`Expected one patient, found ${matches.length}`);
        }
        const patient = matches[0];
        console.log('Matched', patient.uuid, patient.person.gender);
        return { ...state, patientUuid: patient.uuid };
      });
  file-encounter:
    name: File lab encounter
    adaptor: "@openfn/language-openmrs@latest"
    body: |
      const VIRAL_LOAD = '856AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA';

      function toObs(result) {
        return {
          concept: VIRAL_LOAD,
          value: result.copiesPerMl,
          obsDatetime: result.collectedOn,
          accessionNumber: result.sampleId,
          comment: result.labComment || undefined,
        };
      }

      create('encounter', state => ({
        patient: state.patientUuid,
        encounterType: '3596fafb-0000-4000-8000-00000000ab01',
        encounterDatetime: state.labResult.collectedOn,
        obs: [toObs(state.labResult)],
      })).then(state => ({ ...state, encounterUuid: state.data.uuid }));
  acknowledge:
    name: Acknowledge to the lab
    adaptor: "@openfn/language-http@latest"
    body: |
      put(`/messages/${$.messageId}/ack`, {
        specimen: $.labResult.sampleId,
        emrReference: $.encounterUuid,
        status: 'FILED',
      });
  alert-clinic:
    name: Alert the clinic
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send(({ labResult, patientUuid }) => ({
        from: 'lab-results@example.org',
        to: labResult.clinicEmail,
        subject: `High viral load for sample ${labResult.sampleId}`,
        text: `Please book adherence counselling. Chart: https://emr.example.org/patient/${patientUuid}/chart`,
      }));
triggers:
  webhook: { type: webhook }
edges:
  webhook->check-result: { source_trigger: webhook, target_job: check-result, condition_type: always }
  check-result->match-patient: { source_job: check-result, target_job: match-patient, condition_type: on_job_success }
  match-patient->file-encounter: { source_job: match-patient, target_job: file-encounter, condition_type: on_job_success }
  file-encounter->acknowledge: { source_job: file-encounter, target_job: acknowledge, condition_type: on_job_success }
  file-encounter->alert-clinic:
    source_job: file-encounter
    target_job: alert-clinic
    condition_type: js_expression
    condition_expression: "state.unsuppressed && !state.errors"

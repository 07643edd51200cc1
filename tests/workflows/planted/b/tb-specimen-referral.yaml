name: Sputum specimen referral
jobs:
  take-form:
    name: Take the CommCare form
    adaptor: "@openfn/language-commcare@latest"
    body: |
      fn(state => {
        const { patient_id, specimen_id, specimen_type, date_collected, testing_lab } = state.data.form;
        if (!patient_id || !specimen_id || !specimen_type || !date_collected) {
          throw new Error('The referral form is incomplete');
        }
        if (typeof testing_lab !== 'string') {
          throw new Error('testing_lab must be a lab code');
        }
        state.referral = state.data.form;
        state.formId = state.data.id;
        return state;
      });

      get(`case/${$.referral.case['@case_id']}`).then(state => ({
        ...state,
        clinicName: state.data.properties.clinic_name,
      }));
  match-patient:
    name: Match the patient
    adaptor: "@openfn/language-openmrs@latest"
    body: |
      get('patient', { q: $.referral.patient_id, v: 'default' });

      fn(state => {
        const matches = state.data.results;
        if (matches.length !== 1) throw new Error(`Found ${matches.length} patients`);
        state.patientUuid = matches[0].uuid;
        return state;
      });
  create-specimen:
    name: Create the FHIR Specimen
    adaptor: "@openfn/language-fhir@latest"
    body: |
      create('Specimen', state => ({
        resourceType: 'Specimen',
        identifier: [{ system: 'urn:lab:specimen', value: state.referral.specimen_id }],
        type: { text: state.referral.specimen_type },
        subject: { reference: `Patient/${state.patientUuid}` },
        collection: { collectedDateTime: state.referral.date_collected },
        note: state.referral.comments ? [{ text: state.referral.comments }] : [],
      }));

      fn(state => {
        state.fhirSpecimenId = state.data.id;
        return state;
      });
  request-rider:
    name: Request a rider
    adaptor: "@openfn/language-http@latest"
    body: |
      fn(state => {
        const form = state.referral;
        state.pickup = {
          from: state.clinicName,
          to: form.testing_lab,
          label: form.specimen_id,
          reference: `${state.formId}/${state.fhirSpecimenId}`,
          priority: form.urgent === 'yes' ? 1 : 3,
        };
        return state;
      });

      post('/pickups', $.pickup);

      fnIf($.data.status === 'unassigned', state => {
        console.warn('No rider is free yet for', state.pickup.label);
        return state;
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->take-form: { source_trigger: webhook, target_job: take-form, condition_type: always }
  take-form->match-patient: { source_job: take-form, target_job: match-patient, condition_type: on_job_success }
  match-patient->create-specimen: { source_job: match-patient, target_job: create-specimen, condition_type: on_job_success }
  create-specimen->request-rider: { source_job: create-specimen, target_job: request-rider, condition_type: on_job_success }

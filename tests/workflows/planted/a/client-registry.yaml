name: Community registration to the FHIR client registry
jobs:
  normalise-form:
    name: Normalise the CommCare form
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const { form } = state.data;
        state.client = {
          caseId: form.case['@case_id'],
          nationalId: form.ident.nin,
          givenName: form.ident.first_name.trim(),
          familyName: form.ident.surname.trim(),
          sex: form.ident.gender === 'f' ? 'female' : 'male',
          dob: form.ident.date_of_birth,
          contact: {
            phone: form.mobile_no || null,
            village: form.village_name,
          },
        };
        state.registeredBy = form.meta.username;
        return state;
      });
  search-registry:
    name: Search the registry
    adaptor: "@openfn/language-fhir@latest"
    body: |
      get('Patient', { identifier: `urn:example:nin|${$.client.nationalId}` });

      fn(state => {
        state.existingId = state.data.entry?.[0]?.resource?.id ?? null;
        return state;
      });
  create-patient:
    name: Create the patient
    adaptor: "@openfn/language-fhir@latest"
    body: |
      create('Patient', state => {
        const c = state.client;
        return {
          resourceType: 'Patient',
          identifier: [{ system: 'urn:example:nin', value: c.nationalId }],
          name: [{ family: c.familyName, given: [c.givenName] }],
          gender: c.sex,
          birthDate: c.dob,
          telecom: c.contact.phone ? [{ system: 'phone', value: c.contact.phone }] : [],
          address: [{ city: c.contact.village }],
        };
      }).then(state => {
        state.registryId = state.data.id;
        return state;
      });
  write-back-id:
    name: Write the registry id to the case
    adaptor: "@openfn/language-commcare@latest"
    body: |
      submitXls(
        [{ case_id: $.client.caseId, registry_id: $.registryId }],
        { case_type: 'client', search_field: 'case_id', create_new_cases: 'off' }
      );
  log-duplicate:
    name: Log a possible duplicate
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      appendValues('1DuplicateReviewSheet', state => ({
        range: 'Review!A:D',
        values: [[state.client.caseId, state.existingId, state.client.contact.village, state.registeredBy]],
      }));
triggers:
  webhook: { type: webhook }
edges:
  webhook->normalise-form: { source_trigger: webhook, target_job: normalise-form, condition_type: always }
  normalise-form->search-registry: { source_job: normalise-form, target_job: search-registry, condition_type: on_job_success }
  search-registry->create-patient:
    source_job: search-registry
    target_job: create-patient
    condition_type: js_expression
    condition_expression: "!state.errors && !state.existingId"
  search-registry->log-duplicate:
    source_job: search-registry
    target_job: log-duplicate
    condition_type: js_expression
    condition_expression: "!state.errors && !!state.existingId"
  create-patient->write-back-id: { source_job: create-patient, target_job: write-back-id, condition_type: on_job_success }

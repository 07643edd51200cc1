name: Birth registration from the maternity ward
jobs:
  map-birth:
    name: Map the Kobo form
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const f = state.data;

        const child = {
          givenName: f['baby/first_name'],
          familyName: f['baby/last_name'],
          sex: f['baby/gender'] === '1' ? 'male' : 'female',
          birthDate: f['baby/dob'],
        };
        if (f['baby/weight']) child.weightGrams = Number(f['baby/weight']);

        const mother = {
          name: f['mum/full_name'],
          nin: f['mum/id_number'],
          phone: f['mum/tel'],
        };

        return { ...state, birth: { child, mother, place: f.facility, formUuid: f._uuid } };
      });
  verify-mother:
    name: Verify the mother's ID
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/identity/verify', { idNumber: $.birth.mother.nin })
        .then(state => {
          state.birth.mother.verified = state.data.match === true;
          return state;
        })
        .catch((error, state) => {
          console.warn('The ID service failed:', error.message);
          state.birth.mother.verified = false;
          return state;
        });
  register-birth:
    name: Register the birth
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/crvs/births', state => {
        const { child, mother, place, formUuid } = state.birth;
        return {
          transactionId: formUuid,
          firstNames: child.givenName,
          surname: child.familyName,
          gender: child.sex,
          dateOfBirth: child.birthDate,
          weightAtBirth: child.weightGrams,
          placeOfBirth: place,
          informant: { name: mother.name, needsReview: !mother.verified },
        };
      });

      fn(state => {
        state.registration = { brn: state.data.registration_number, office: state.data.office.name };
        return state;
      });
  create-patient:
    name: Create the child's health record
    adaptor: "@openfn/language-fhir@latest"
    body: |
      create('Patient', {
        resourceType: 'Patient',
        identifier: [{ system: 'urn:crvs:brn', value: $.registration.brn }],
        name: [{ family: $.birth.child.familyName, given: [$.birth.child.givenName] }],
        gender: $.birth.child.sex,
        birthDate: $.birth.child.birthDate,
      });
  text-mother:
    name: Text the mother
    adaptor: "@openfn/language-twilio@latest"
    body: |
      fnIf(
        $.birth.mother.phone,
        sendSMS({
          from: 'REGISTRY',
          to: $.birth.mother.phone,
          body: `Certificate ${$.registration.brn} can be collected at ${$.registration.office}.`,
        })
      );
triggers:
  webhook: { type: webhook }
edges:
  webhook->map-birth: { source_trigger: webhook, target_job: map-birth, condition_type: always }
  map-birth->verify-mother: { source_job: map-birth, target_job: verify-mother, condition_type: on_job_success }
  verify-mother->register-birth: { source_job: verify-mother, target_job: register-birth, condition_type: on_job_success }
  register-birth->create-patient: { source_job: register-birth, target_job: create-patient, condition_type: on_job_success }
  create-patient->text-mother: { source_job: create-patient, target_job: text-mother, condition_type: on_job_success }

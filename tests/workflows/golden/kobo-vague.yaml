request: When someone fills in our Kobo form, register them as a patient in OpenMRS.
design:
  name: Kobo to OpenMRS
  summary: >-
    Registers the person in each Kobo submission as a patient. Assumed: Kobo posts each submission to the
    webhook, and the form asks for names, sex and date of birth.
  steps:
    - id: read-submission
      name: Read submission
      adaptor: '@openfn/language-common@latest'
      goal: Take the person's details from the submission.
      reads: []
      must: [Fail if the submission has no family name.]
      never: [Guess a missing answer.]
      verbatim: []
    - id: register-patient
      name: Register patient
      adaptor: '@openfn/language-openmrs@latest'
      after: { step: read-submission, on: success }
      goal: Create the patient in OpenMRS.
      reads: [registrant]
      must: [Get a new identifier from the source that the credential names.]
      never: [Create a patient without an identifier.]
      verbatim: []
  contracts:
    - key: registrant
      owner: read-submission
      holds: record
      description: The person to register.
      fields:
        - { name: givenName, description: As entered., codes: [] }
        - { name: familyName, description: As entered., codes: [] }
        - name: sex
          description: One letter.
          codes: [{ value: F, meaning: female }, { value: M, meaning: male }, { value: U, meaning: unknown }]
        - { name: dateOfBirth, description: An ISO date., codes: [] }
jobs:
  - |
    const SEX = { female: 'F', male: 'M' };

    fn(state => {
      const answers = state.data;
      if (!answers.family_name) throw new Error('The submission has no family name');
      state.registrant = {
        givenName: answers.given_name,
        familyName: answers.family_name,
        sex: SEX[answers.sex] ?? 'U',
        dateOfBirth: answers.date_of_birth,
      };
      return state;
    });
  - |
    create(`idgen/identifiersource/${$.configuration.identifierSource}/identifier`, {});

    create('patient', state => {
      const { registrant } = state;
      return {
        identifiers: [{ identifier: state.data.identifier, identifierType: state.configuration.identifierType }],
        person: {
          names: [{ givenName: registrant.givenName, familyName: registrant.familyName }],
          gender: registrant.sex,
          birthdate: registrant.dateOfBirth,
        },
      };
    });
drift:
  - { kind: key, job: 1, from: '{ registrant } = state', to: '{ patient: registrant } = state' }
  - { kind: field, job: 1, from: registrant.sex, to: registrant.gender }
  - kind: stale
    job: 1
    from: "create('patient', state => {"
    to: "get('patient', { q: $.data.familyName });\ncreate('patient', state => {"

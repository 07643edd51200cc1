request: |
  Every hour, bring antenatal screenings from Kobo into OpenMRS, in five steps.
  1. Fetch the submissions of the form aN7screen2 and keep them as screenings, with caseNumber, motherName,
     dateOfBirth, weightKg and riskLevel (low or high).
  2. Validate them. A screening needs a caseNumber and a weightKg between 30 and 200. Keep the good ones as
     validScreenings, and count the others.
  3. Upsert a patient for each valid screening, matched on caseNumber, and remember each patientUuid.
  4. Create one encounter of the type ANC_SCREENING for each patient, with the weight as an observation.
  5. POST the counts to /reports/anc.
design:
  name: Antenatal screenings
  summary: Brings valid antenatal screenings from Kobo into OpenMRS every hour, and reports the counts.
  cron: 0 * * * *
  steps:
    - id: fetch-screenings
      name: Fetch screenings
      adaptor: '@openfn/language-kobotoolbox@latest'
      goal: Get the form's submissions.
      reads: []
      must: [Give the weight as a number.]
      never: [Leave a submission out.]
      verbatim:
        - Fetch the submissions of the form aN7screen2 and keep them as screenings, with caseNumber, motherName, dateOfBirth, weightKg and riskLevel (low or high).
    - id: validate
      name: Validate
      adaptor: '@openfn/language-common@latest'
      after: { step: fetch-screenings, on: success }
      goal: Separate the screenings that can be used from the others.
      reads: [screenings]
      must: []
      never: [Mend a bad value.]
      verbatim:
        - A screening needs a caseNumber and a weightKg between 30 and 200. Keep the good ones as validScreenings, and count the others.
    - id: upsert-patients
      name: Upsert patients
      adaptor: '@openfn/language-openmrs@latest'
      after: { step: validate, on: success }
      goal: Make sure that each mother is a patient.
      reads: [validScreenings]
      must: []
      never: [Create a second patient for one case number.]
      verbatim:
        - Upsert a patient for each valid screening, matched on caseNumber, and remember each patientUuid.
    - id: create-encounters
      name: Create encounters
      adaptor: '@openfn/language-openmrs@latest'
      after: { step: upsert-patients, on: success }
      goal: Record each screening as an encounter.
      reads: [visits]
      must: [Take the weight's concept from the credential.]
      never: []
      verbatim:
        - Create one encounter of the type ANC_SCREENING for each patient, with the weight as an observation.
    - id: report
      name: Report
      adaptor: '@openfn/language-http@latest'
      after: { step: create-encounters, on: success }
      goal: Report how many screenings were taken in and turned away.
      reads: [tally]
      must: []
      never: [Send a name or a case number.]
      verbatim: [POST the counts to /reports/anc.]
  contracts:
    - key: screenings
      owner: fetch-screenings
      holds: list
      description: Every submission.
      fields: &screening
        - { name: caseNumber, description: The number on the mother's card., codes: [] }
        - { name: motherName, description: Given name first., codes: [] }
        - { name: dateOfBirth, description: An ISO date., codes: [] }
        - { name: weightKg, description: A number., codes: [] }
        - name: riskLevel
          description: The midwife's judgement.
          codes: [{ value: low, meaning: routine care }, { value: high, meaning: refer }]
    - { key: validScreenings, owner: validate, holds: list, description: The usable screenings., fields: *screening }
    - key: tally
      owner: validate
      holds: record
      description: The counts.
      fields:
        - { name: accepted, description: How many are valid., codes: [] }
        - { name: rejected, description: How many are not., codes: [] }
    - key: visits
      owner: upsert-patients
      holds: list
      description: One for each valid screening.
      fields:
        - { name: patientUuid, description: The patient in OpenMRS., codes: [] }
        - { name: weightKg, description: A number., codes: [] }
jobs:
  - |
    getSubmissions('aN7screen2');

    fn(state => ({
      ...state,
      screenings: state.data.map(row => ({
        caseNumber: row['mother/case_number'],
        motherName: row['mother/name'],
        dateOfBirth: row['mother/dob'],
        weightKg: Number(row['exam/weight']),
        riskLevel: row['exam/risk'],
      })),
    }));
  - |
    const isValid = it => Boolean(it.caseNumber) && it.weightKg >= 30 && it.weightKg <= 200;

    fn(state => {
      const all = state.screenings;
      const validScreenings = all.filter(isValid);
      const tally = { accepted: validScreenings.length, rejected: all.length - validScreenings.length };
      return { ...state, validScreenings, tally };
    });
  - |
    fn(state => ({ ...state, visits: [] }));

    each(
      $.validScreenings,
      upsert('patient', { q: $.data.caseNumber }, state => {
        const [givenName, ...rest] = state.data.motherName.split(' ');
        const names = [{ givenName, familyName: rest.join(' ') }];
        return { person: { names, gender: 'F', birthdate: state.data.dateOfBirth } };
      }).then(state => {
        const screening = state.validScreenings[state.index];
        state.visits.push({ patientUuid: state.data.uuid, weightKg: screening.weightKg });
        return state;
      })
    );
  - |
    each(
      '$.visits[*]',
      create('encounter', {
        patient: $.data.patientUuid,
        encounterType: 'ANC_SCREENING',
        obs: [{ concept: $.configuration.weightConcept, value: $.data.weightKg }],
      })
    );
  - |
    post('/reports/anc', ({ tally }) => ({ taken: tally.accepted, refused: tally.rejected }));
drift:
  - { kind: key, job: 2, from: '  $.validScreenings,', to: '  $.validatedScreenings,' }
  - { kind: field, job: 3, from: $.data.weightKg, to: $.data.weight }
  - { kind: stale, job: 2, from: screening.weightKg, to: state.data.weightKg }

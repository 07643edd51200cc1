request: |
  Our clinic posts a patient event to a webhook. Build eight steps.
  1. Validate it and store it as event, with eventType (birth, visit or death), nationalId, fullName, sex (F or M),
     dateOfBirth, facilityCode and phone.
  2. Look the facility up at /facilities/{facilityCode}, and keep its orgUnit and district.
  3. Upsert the patient on the FHIR server, and keep the id that it returns as fhirId.
  Then, side by side:
  4. Report the event to DHIS2 under the program Xq4bPr0gram.
  5. For a birth only, POST it to /notifications of the civil registry.
  6. Text the patient, if there is a phone.
  7. Insert a row into the table patient_events of the warehouse. It must never hold a name or a phone.
  8. If the FHIR step fails, email the data desk with the facility and the error.
design:
  name: Patient event fan-out
  summary: Validates a clinic's patient event, updates the FHIR server, and tells four other systems.
  steps:
    - id: validate
      name: Validate
      adaptor: '@openfn/language-common@latest'
      goal: Refuse a bad event, and store a good one.
      reads: []
      must: [Fail on an unknown event type or a missing national id.]
      never: []
      verbatim:
        - Validate it and store it as event, with eventType (birth, visit or death), nationalId, fullName, sex (F or M), dateOfBirth, facilityCode and phone.
    - id: find-facility
      name: Find facility
      adaptor: '@openfn/language-http@latest'
      after: { step: validate, on: success }
      goal: Find where the event took place.
      reads: [event]
      must: []
      never: []
      verbatim: ['Look the facility up at /facilities/{facilityCode}, and keep its orgUnit and district.']
    - id: upsert-fhir
      name: Upsert FHIR patient
      adaptor: '@openfn/language-http@latest'
      after: { step: find-facility, on: success }
      goal: Keep the FHIR server's patient up to date.
      reads: [event]
      must: [Match the patient on the national id.]
      never: []
      verbatim: ['Upsert the patient on the FHIR server, and keep the id that it returns as fhirId.']
    - id: report-dhis2
      name: Report to DHIS2
      adaptor: '@openfn/language-dhis2@latest'
      after: { step: upsert-fhir, on: success }
      goal: Record the event for the facility.
      reads: [event, facility]
      must: []
      never: [Send a name.]
      verbatim: [Report the event to DHIS2 under the program Xq4bPr0gram.]
    - id: notify-registry
      name: Notify civil registry
      adaptor: '@openfn/language-http@latest'
      after: { step: upsert-fhir, on: success, condition: "state.event.eventType === 'birth'" }
      goal: Notify the registry of a birth.
      reads: [event, facility]
      must: [Get a token from the registry first.]
      never: []
      verbatim: ['For a birth only, POST it to /notifications of the civil registry.']
    - id: text-patient
      name: Text patient
      adaptor: '@openfn/language-twilio@latest'
      after: { step: upsert-fhir, on: success, condition: state.event.phone }
      goal: Confirm that the record was updated.
      reads: [event]
      must: []
      never: [Say what kind of event it was.]
      verbatim: ['Text the patient, if there is a phone.']
    - id: store-row
      name: Store row
      adaptor: '@openfn/language-postgresql@latest'
      after: { step: upsert-fhir, on: success }
      goal: Keep the event for analysis.
      reads: [event, facility, fhirId]
      must: []
      never: []
      verbatim: [Insert a row into the table patient_events of the warehouse. It must never hold a name or a phone.]
    - id: alert-desk
      name: Alert data desk
      adaptor: '@openfn/language-mailgun@latest'
      after: { step: upsert-fhir, on: failure }
      goal: Tell the data desk that the patient was not updated.
      reads: [event]
      must: [Take the addresses from the credential.]
      never: [Name the patient.]
      verbatim: ['If the FHIR step fails, email the data desk with the facility and the error.']
  contracts:
    - key: event
      owner: validate
      holds: record
      description: The validated event.
      fields:
        - name: eventType
          description: What happened.
          codes: [{ value: birth, meaning: a birth }, { value: visit, meaning: a visit }, { value: death, meaning: a death }]
        - { name: nationalId, description: Text., codes: [] }
        - { name: fullName, description: Given name first., codes: [] }
        - { name: sex, description: One letter., codes: [{ value: F, meaning: female }, { value: M, meaning: male }] }
        - { name: dateOfBirth, description: An ISO date., codes: [] }
        - { name: facilityCode, description: The clinic's code., codes: [] }
        - { name: phone, description: 'In E.164 form, or null.', codes: [] }
    - key: facility
      owner: find-facility
      holds: record
      description: Where it happened.
      fields:
        - { name: orgUnit, description: Its id in DHIS2., codes: [] }
        - { name: district, description: Its district's name., codes: [] }
    - { key: fhirId, owner: upsert-fhir, holds: value, description: The patient's id on the FHIR server., fields: [] }
jobs:
  - |
    fn(state => {
      const { eventType, nationalId, fullName, sex, dateOfBirth, facilityCode, phone = null } = state.data;
      if (!['birth', 'visit', 'death'].includes(eventType)) throw new Error('Unknown event type');
      if (!nationalId) throw new Error('The event has no national id');
      return { ...state, event: { eventType, nationalId, fullName, sex, dateOfBirth, facilityCode, phone } };
    });
  - |
    get(`/facilities/${$.event.facilityCode}`).then(state => {
      state.facility = { orgUnit: state.data.dhis2_id, district: state.data.district_name };
      return state;
    });
  - |
    put(`/Patient?identifier=${$.event.nationalId}`, ({ event }) => ({
      resourceType: 'Patient',
      identifier: [{ value: event.nationalId }],
      name: [{ text: event.fullName }],
      gender: event.sex === 'F' ? 'female' : 'male',
      birthDate: event.dateOfBirth,
    }));

    fn(state => ({ ...state, fhirId: state.data.id }));
  - |
    create('events', {
      program: 'Xq4bPr0gram',
      orgUnit: $.facility.orgUnit,
      occurredAt: new Date().toISOString(),
      notes: [{ value: $.event.eventType }],
    });
  - |
    post('/token', {});

    post(
      '/notifications',
      state => ({
        child: { name: state.event.fullName, gender: state.event.sex, birthdate: state.event.dateOfBirth },
        place: state.facility?.district,
      }),
      { headers: { Authorization: `Bearer ${$.data.token}` } }
    );
  - |
    sendSMS({ from: $.configuration.sender, to: $.event.phone, body: 'Your clinic record has been updated.' });
  - |
    insert('patient_events', s => {
      const e = s.event;
      return { fhir_id: s.fhirId, kind: e.eventType, sex: e.sex, district: s.facility.district };
    });
  - |
    send(state => ({
      from: state.configuration.sender,
      to: state.configuration.dataDesk,
      subject: `FHIR update failed at ${state.event.facilityCode}`,
      text: Object.values(state.errors).map(error => error.message).join('\n'),
    }));
drift:
  - { kind: key, job: 6, from: s.fhirId, to: s.fhirPatientId }
  - { kind: field, job: 4, from: state.event.dateOfBirth, to: state.event.birthdate }
  - { kind: stale, job: 3, from: $.event.eventType, to: $.data.eventType }

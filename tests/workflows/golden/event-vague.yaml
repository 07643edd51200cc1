request: When a patient is admitted, tell the national registry and text the family.
design:
  name: Admission notices
  summary: >-
    Passes each admission to the registry and sends the family a text. Assumed: the hospital posts the
    admission to the webhook, and texts go through Twilio.
  steps:
    - id: read-admission
      name: Read admission
      adaptor: '@openfn/language-common@latest'
      goal: Take the admission's details from the message.
      reads: []
      must: [Fail if the message names no patient.]
      never: []
      verbatim: []
    - id: notify-registry
      name: Notify registry
      adaptor: '@openfn/language-http@latest'
      after: { step: read-admission, on: success }
      goal: Record the admission in the national registry.
      reads: [event]
      must: [Look the ward up in the registry first.]
      never: [Send the family's phone number.]
      verbatim: [tell the national registry]
    - id: text-family
      name: Text family
      adaptor: '@openfn/language-twilio@latest'
      after: { step: read-admission, on: success, condition: state.event.familyPhone }
      goal: Tell the family which ward the patient is in.
      reads: [event]
      must: []
      never: [Say why the patient was admitted.]
      verbatim: [text the family]
  contracts:
    - key: event
      owner: read-admission
      holds: record
      description: The admission.
      fields:
        - { name: nationalId, description: The patient's national id., codes: [] }
        - { name: ward, description: The ward's name., codes: [] }
        - { name: admittedAt, description: An ISO time., codes: [] }
        - { name: familyPhone, description: 'In E.164 form, or null.', codes: [] }
jobs:
  - |
    fn(({ data, ...state }) => {
      if (!data.patient) throw new Error('The message names no patient');
      const event = {
        nationalId: data.patient.nid,
        ward: data.location,
        admittedAt: data.time,
        familyPhone: data.patient.contact?.phone ?? null,
      };
      return { ...state, event };
    });
  - |
    get('/wards', { query: { name: $.event.ward } });

    post('/admissions', {
      person: $.event.nationalId,
      location: $.data.id,
      start: $.event.admittedAt,
    });
  - |
    sendSMS(state => ({
      from: state.configuration.sender,
      to: state.event.familyPhone,
      body: `Your relative is in the ward ${state.event.ward}.`,
    }));
drift:
  - { kind: key, job: 2, from: state.event.familyPhone, to: state.validatedEvent.familyPhone }
  - { kind: field, job: 1, from: $.event.admittedAt, to: $.event.admissionDate }
  - { kind: stale, job: 1, from: $.event.nationalId, to: $.data.nationalId }

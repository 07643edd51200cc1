request: |
  Our lab posts each test result to a webhook, as JSON with sampleId, nationalId, phone, testCode, outcome (POS, NEG or INV) and collectedOn.
  Build eight steps.
  1. Check the result. It needs a sampleId, a nationalId and one of the three outcomes.
  2. Find the patient in the registry with GET /patients?nationalId=. The reply has results, a list of patients, each with a uuid.
  3. If nobody is found, register them with POST /patients, as nationalId and phone. The reply has the new uuid.
  4. For a new or a known patient alike, POST the result to https://emr.example/ws/v2/observations, as patient (the uuid), code, value and date. Map POS to positive, NEG to negative and INV to invalid. The reply has obsId.
  5. If the outcome is POS, POST a case to /cases at the surveillance system, with obsId, date and our district's code.
  6. Otherwise POST a text to /sms at the gateway, with to and text, saying that the result is ready. Don't put the outcome in the text.
  7. After either, PUT the status "filed" and the obsId to /samples/{sampleId} at the lab.
  8. If any step fails, POST the sample's id and the reason to /tickets at the help desk.
  The national id must never go to any system but the registry.
design:
  name: Lab results
  summary: "Files each lab result in the EMR, reports a positive one or texts the patient, and opens a ticket on any failure. Assumed: the first patient found is the right one, a case has obsId, date and district, and a ticket has sampleId and reason."
  steps:
    - id: check-result
      name: Check result
      adaptor: "@openfn/language-common@latest"
      goal: "Fail on an incomplete result, and store a good one."
      reads: []
      must: ["Keep the national id out of any error, since errors go to the help desk."]
      never: []
      verbatim:
        - "Our lab posts each test result to a webhook, as JSON with sampleId, nationalId, phone, testCode, outcome (POS, NEG or INV) and collectedOn."
        - "Check the result. It needs a sampleId, a nationalId and one of the three outcomes."
    - id: find-patient
      name: Find patient
      adaptor: "@openfn/language-http@latest"
      after: { step: check-result, on: success }
      goal: Learn whether the registry knows the patient.
      reads: [result]
      must: []
      never: []
      verbatim:
        - "Find the patient in the registry with GET /patients?nationalId=. The reply has results, a list of patients, each with a uuid."
    - id: register-patient
      name: Register patient
      adaptor: "@openfn/language-http@latest"
      after: { step: find-patient, on: success, condition: "state.knownUuid === null" }
      goal: Add the patient to the registry.
      reads: [result]
      must: []
      never: []
      verbatim:
        - "If nobody is found, register them with POST /patients, as nationalId and phone. The reply has the new uuid."
    - id: record-observation
      name: Record observation
      adaptor: "@openfn/language-http@latest"
      after: { step: find-patient, on: success, condition: "state.knownUuid !== null" }
      also_after: [{ step: register-patient, on: success }]
      goal: "Store the result in the EMR, for the known patient or else the new one."
      reads: [result, knownUuid, newUuid]
      must: []
      never: []
      verbatim:
        - "For a new or a known patient alike, POST the result to https://emr.example/ws/v2/observations, as patient (the uuid), code, value and date. Map POS to positive, NEG to negative and INV to invalid. The reply has obsId."
        - The national id must never go to any system but the registry.
    - id: report-case
      name: Report case
      adaptor: "@openfn/language-http@latest"
      after: { step: record-observation, on: success, condition: "state.result.outcome === 'POS'" }
      goal: Report a positive result.
      reads: [result, obsId]
      must: []
      never: []
      verbatim:
        - "If the outcome is POS, POST a case to /cases at the surveillance system, with obsId, date and our district's code."
        - The national id must never go to any system but the registry.
      settings: [{ name: districtCode, description: "The code of the lab's district." }]
    - id: text-patient
      name: Text patient
      adaptor: "@openfn/language-http@latest"
      after: { step: record-observation, on: success, condition: "state.result.outcome !== 'POS'" }
      goal: Tell the patient that the result is ready.
      reads: [result]
      must: []
      never: []
      verbatim:
        - "Otherwise POST a text to /sms at the gateway, with to and text, saying that the result is ready. Don't put the outcome in the text."
        - The national id must never go to any system but the registry.
    - id: file-sample
      name: File sample
      adaptor: "@openfn/language-http@latest"
      after: { step: report-case, on: success }
      also_after: [{ step: text-patient, on: success }]
      goal: Mark the sample as filed.
      reads: [result, obsId]
      must: []
      never: []
      verbatim:
        - "After either, PUT the status \"filed\" and the obsId to /samples/{sampleId} at the lab."
        - The national id must never go to any system but the registry.
    - id: open-ticket
      name: Open ticket
      adaptor: "@openfn/language-http@latest"
      after: { step: check-result, on: failure }
      also_after:
        - { step: find-patient, on: failure }
        - { step: register-patient, on: failure }
        - { step: record-observation, on: failure }
        - { step: report-case, on: failure }
        - { step: text-patient, on: failure }
        - { step: file-sample, on: failure }
      goal: "Tell the help desk which sample failed, and why."
      reads: [result]
      must:
        - Send sampleId and reason.
        - "Keep the national id out of the reason: the registry's errors may quote it."
      never: []
      verbatim:
        - "If any step fails, POST the sample's id and the reason to /tickets at the help desk."
        - The national id must never go to any system but the registry.
  contracts:
    - key: result
      owner: check-result
      holds: record
      description: The checked result.
      fields:
        - { name: sampleId, description: "The lab's id of the sample.", codes: [] }
        - { name: nationalId, description: "The patient's national id.", codes: [] }
        - { name: phone, description: "The patient's phone number.", codes: [] }
        - { name: testCode, description: The kind of test., codes: [] }
        - { name: outcome, description: What the test found., codes: [{ value: POS, meaning: positive }, { value: NEG, meaning: negative }, { value: INV, meaning: invalid }] }
        - { name: collectedOn, description: "The date of the sample, as the lab gives it.", codes: [] }
    - key: knownUuid
      owner: find-patient
      holds: value
      description: "The registry's uuid of the patient, or null if it has none."
      fields: []
    - key: newUuid
      owner: register-patient
      holds: value
      description: The uuid of a patient who has just been registered.
      fields: []
    - key: obsId
      owner: record-observation
      holds: value
      description: "The EMR's id of the observation."
      fields: []
jobs:
  - |
    fn(state => {
      const { sampleId, nationalId, phone, testCode, outcome, collectedOn } = state.data;
      if (!sampleId) throw new Error('The result has no sampleId');
      if (!nationalId) throw new Error('The result has no nationalId');
      if (!['POS', 'NEG', 'INV'].includes(outcome)) throw new Error('The outcome is not POS, NEG or INV');
      return { ...state, result: { sampleId, nationalId, phone, testCode, outcome, collectedOn } };
    });
  - |
    get('/patients', { query: { nationalId: $.result.nationalId } });

    fn(state => ({ ...state, knownUuid: state.data.results[0]?.uuid ?? null }));
  - |
    post('/patients', { nationalId: $.result.nationalId, phone: $.result.phone });

    fn(state => ({ ...state, newUuid: state.data.uuid }));
  - |
    const VALUES = { POS: 'positive', NEG: 'negative', INV: 'invalid' };

    post('/ws/v2/observations', state => ({
      patient: state.knownUuid ?? state.newUuid,
      code: state.result.testCode,
      value: VALUES[state.result.outcome],
      date: state.result.collectedOn,
    }));

    fn(state => ({ ...state, obsId: state.data.obsId }));
  - |
    post('/cases', { obsId: $.obsId, date: $.result.collectedOn, district: $.configuration.districtCode });
  - |
    post('/sms', { to: $.result.phone, text: 'Your test result is ready.' });
  - |
    put(state => `/samples/${encodeURIComponent(state.result.sampleId)}`, { status: 'filed', obsId: $.obsId });
  - |
    post('/tickets', state => {
      const { sampleId, nationalId } = state.result ?? state.data;
      const reason = Object.values(state.errors ?? {}).map(error => error.message).join('; ');
      return { sampleId, reason: nationalId ? reason.replaceAll(nationalId, '[withheld]') : reason };
    });
drift: []

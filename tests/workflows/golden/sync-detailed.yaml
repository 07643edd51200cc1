request: |
  Build a two-step workflow that runs at 05:30 every day.
  Step 1: GET /staff from the HR system. Keep only the rows whose status is "active", and store them as
  staffMembers with the fields staffNumber, fullName, dutyStation and contractType (P is permanent, T is temporary).
  Step 2: POST each one to /people in the directory, as number, display_name, office and permanent (a boolean).
design:
  name: Daily staff sync
  summary: Copies the active staff of the HR system to the directory every morning.
  cron: 30 5 * * *
  steps:
    - id: fetch-staff
      name: Fetch staff
      adaptor: '@openfn/language-http@latest'
      goal: Get the active staff from the HR system.
      reads: []
      must: []
      never: [Keep a member of staff who is not active.]
      verbatim:
        - GET /staff from the HR system. Keep only the rows whose status is "active", and store them as staffMembers with the fields staffNumber, fullName, dutyStation and contractType (P is permanent, T is temporary).
    - id: update-directory
      name: Update directory
      adaptor: '@openfn/language-http@latest'
      after: { step: fetch-staff, on: success, condition: state.staffMembers.length > 0 }
      goal: Send each member of staff to the directory.
      reads: [staffMembers]
      must: [Mark a person as permanent only for the contract type P.]
      never: [Send a field that the request does not list.]
      verbatim:
        - POST each one to /people in the directory, as number, display_name, office and permanent (a boolean).
  contracts:
    - key: staffMembers
      owner: fetch-staff
      holds: list
      description: The active staff.
      fields:
        - { name: staffNumber, description: The HR system's number., codes: [] }
        - { name: fullName, description: Given and family name., codes: [] }
        - { name: dutyStation, description: The town of the office., codes: [] }
        - name: contractType
          description: One letter.
          codes: [{ value: P, meaning: permanent }, { value: T, meaning: temporary }]
jobs:
  - |
    get('/staff');

    fn(state => {
      state.staffMembers = [];
      for (const row of state.data) {
        if (row.status !== 'active') continue;
        state.staffMembers.push({
          staffNumber: row.no,
          fullName: `${row.given} ${row.family}`,
          dutyStation: row.station,
          contractType: row.contract,
        });
      }
      return state;
    });
  - |
    const toPerson = member => ({
      number: member.staffNumber,
      display_name: member.fullName,
      office: member.dutyStation,
      permanent: member.contractType === 'P',
    });

    each('$.staffMembers[*]', post('/people', state => toPerson(state.data)));
drift:
  - { kind: key, job: 1, from: '$.staffMembers[*]', to: '$.employees[*]' }
  - { kind: field, job: 1, from: member.dutyStation, to: member.office }
  - kind: stale
    job: 1
    from: state => toPerson(state.data)));
    to: "state => toPerson(state.data)));\npost('/audit', state => ({ last: state.data.staffNumber }));"

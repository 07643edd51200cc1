name: Cholera case reporting
jobs:
  parse-report:
    name: Parse the report
    adaptor: "@openfn/language-common@latest"
    body: |
      /**
       * Turns the surveillance app's payload into our own case report.
       */
      function buildCaseReport(payload) {
        const p = payload.patient_details;
        const report = {
          epidNumber: payload.epid_no,
          person: {
            givenName: p.fname,
            familyName: p.lname,
            sex: p.gender === 'F' ? 'female' : 'male',
            ageYears: Number(p.age),
          },
          onsetDate: payload.date_of_onset,
          district: payload.residence.district_name,
          orgUnit: payload.reporting_unit,
        };
        report.classification = payload.culture_result === 'POS' ? 'confirmed' : 'suspected';
        return report;
      }

      fn(state => {
        if (!state.data?.epid_no) throw new Error('Report has no EPID number');
        return { ...state, caseReport: buildCaseReport(state.data) };
      });
  create-patient:
    name: Create FHIR patient
    adaptor: "@openfn/language-fhir@latest"
    body: |
      create('Patient', state => {
        const { person, epidNumber, district } = state.caseReport;
        return {
          resourceType: 'Patient',
          identifier: [{ system: 'https://example.org/epid', value: epidNumber }],
          name: [{ given: [person.givenName], family: person.familyName }],
          gender: person.sex,
          address: [{ district }],
        };
      }).then(state => {
        console.log('Created patient, version', state.data.meta?.versionId);
        state.patientRef = `Patient/${state.data.id}`;
        return state;
      });
  create-condition:
    name: Create FHIR condition
    adaptor: "@openfn/language-fhir@latest"
    body: |
      create('Condition', {
        resourceType: 'Condition',
        subject: { reference: $.patientRef },
        code: { coding: [{ system: 'http://hl7.org/fhir/sid/icd-10', code: 'A00.9' }] },
        onsetDateTime: $.caseReport.onsetDate,
        verificationStatus: { text: $.caseReport.classification },
      });
  send-line-list:
    name: Add to the DHIS2 line list
    adaptor: "@openfn/language-dhis2@latest"
    body: |
      fn(state => {
        const c = state.caseReport;
        const values = {
          deEpidNo001: c.epidNumber,
          deAgeYrs001: c.person.ageYears,
          deCaseCls01: c.classification,
        };
        state.event = {
          program: state.programId ?? 'cholLineLs1',
          orgUnit: c.orgUnit,
          occurredAt: c.onsetDate,
          dataValues: Object.entries(values).map(([dataElement, value]) => ({ dataElement, value })),
        };
        return state;
      });

      create('events', $.event);
  count-cluster:
    name: Count recent cases
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      upsert('cholera_case', 'epid', state => ({
        epid: state.caseReport.epidNumber,
        unit: state.caseReport.orgUnit,
        onset: state.caseReport.onsetDate,
      }));

      sql(() => `SELECT unit, count(*) AS n FROM cholera_case WHERE onset > now() - interval '7 days' GROUP BY unit`);

      fn(state => {
        const row = state.data.find(r => r.unit === state.caseReport.orgUnit);
        state.weeklyCount = Number(row?.n ?? 0);
        return state;
      });
  alert-response-team:
    name: Alert the response team
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/hooks/rapid-response', state => ({
        text: `${state.weeklyCount} cholera cases in seven days near ${state.caseReport.district}. Latest: ${state.caseReport.epidNumber}.`,
      }));
triggers:
  webhook: { type: webhook }
edges:
  webhook->parse-report: { source_trigger: webhook, target_job: parse-report, condition_type: always }
  parse-report->create-patient: { source_job: parse-report, target_job: create-patient, condition_type: on_job_success }
  create-patient->create-condition: { source_job: create-patient, target_job: create-condition, condition_type: on_job_success }
  create-condition->send-line-list: { source_job: create-condition, target_job: send-line-list, condition_type: on_job_success }
  send-line-list->count-cluster: { source_job: send-line-list, target_job: count-cluster, condition_type: on_job_success }
  count-cluster->alert-response-team:
    source_job: count-cluster
    target_job: alert-response-team
    condition_type: js_expression
    condition_expression: "state.weeklyCount >= 5"

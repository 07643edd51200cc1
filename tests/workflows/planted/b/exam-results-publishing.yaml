name: Publish term exam results
jobs:
  read-marks:
    name: Read the mark sheet
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      getValues($.sheetId || '1termMarkSheet', 'Marks!A2:F');

      fn(state => {
        const learners = (state.data.values || []).map(([no, name, stream, maths, english, phone]) => ({
          admissionNo: no,
          name,
          stream,
          marks: { maths: Number(maths), english: Number(english) },
          parentPhone: phone,
        }));
        return { ...state, data: {}, references: [], learners };
      });
  grade:
    name: Work out grades
    adaptor: "@openfn/language-common@latest"
    body: |
      const letterFor = mean => (mean >= 75 ? 'A' : mean >= 60 ? 'B' : mean >= 45 ? 'C' : 'D');

      fn(state => {
        const passMark = state.settings?.passMark ?? 45;
        state.results = state.learners.map(learner => {
          const mean = (learner.marks.maths + learner.marks.english) / 2;
          return { ...learner, mean, grade: letterFor(mean), passed: mean >= passMark };
        });
        state.summary = {
          sat: state.results.length,
          passed: state.results.filter(r => r.passed).length,
        };
        return state;
      });
  save-results:
    name: Save results
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      upsertMany(
        'term_results',
        'student_id',
        $.results.map(r => ({
          student_id: r.admissionNo,
          class_name: r.stream,
          average: r.mean,
          letter: r.grade,
        }))
      );
  text-parents:
    name: Text parents
    adaptor: "@openfn/language-twilio@latest"
    body: |
      each(
        state => state.results.filter(r => r.parentPhone),
        sendSMS({
          from: 'SCHOOL',
          to: $.data.parentPhone,
          body: `${$.data.name} got grade ${$.data.grade} this term.`,
        })
      );
  report-to-emis:
    name: Report to the EMIS
    adaptor: "@openfn/language-dhis2@latest"
    body: |
      create('dataValueSets', {
        dataSet: 'eX4mSet0001',
        orgUnit: $.settings?.orgUnit ?? 'sCh00lUnit1',
        period: `${new Date().getFullYear()}`,
        dataValues: [
          { dataElement: 'eX4mSat0001', value: $.summary.sat },
          { dataElement: 'eX4mPas0001', value: $.summary.passed },
        ],
      });
triggers:
  cron: { type: cron, cron_expression: "0 18 * * 5" }
edges:
  cron->read-marks: { source_trigger: cron, target_job: read-marks, condition_type: always }
  read-marks->grade: { source_job: read-marks, target_job: grade, condition_type: on_job_success }
  grade->save-results: { source_job: grade, target_job: save-results, condition_type: on_job_success }
  save-results->text-parents: { source_job: save-results, target_job: text-parents, condition_type: on_job_success }
  save-results->report-to-emis: { source_job: save-results, target_job: report-to-emis, condition_type: on_job_success }

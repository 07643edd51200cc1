name: Legal aid intake
jobs:
  receive-intake:
    name: Receive the intake form
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const { reference, applicant, matter_type, district, consent } = state.data;

        if (consent !== true) throw new Error('The applicant has not consented');
        if (!reference || !matter_type || !district) {
          throw new Error('reference, matter_type and district are required');
        }
        if (!applicant || !applicant.name || !applicant.mobile) {
          throw new Error('applicant.name and applicant.mobile are required');
        }

        state.intake = { ...state.data, receivedAt: new Date().toISOString() };
        return state;
      });

      fnIf($.data.hearing_date, state => {
        state.urgent = true;
        return state;
      });
  open-case:
    name: Assign a paralegal and open the case
    adaptor: "@openfn/language-http@latest"
    body: |
      get('/staff', {
        query: { region: $.intake.district, speciality: $.intake.matter_type, sort: 'caseload' },
      });

      fn(state => {
        const first = state.data.items[0];
        if (!first || !first.id || !first.email || !first.display_name) {
          throw new Error('No paralegal is available');
        }
        state.paralegal = first;
        return state;
      });

      post('/cases', {
        external_id: $.intake.reference,
        client_name: $.intake.applicant.name,
        client_phone: $.intake.applicant.mobile,
        category: $.intake.matter_type,
        owner: $.paralegal.id,
        priority: $.urgent ? 'high' : 'normal',
      }).then(state => ({ ...state, caseNumber: state.data.case_number }));
  brief-paralegal:
    name: Brief the paralegal
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send(state => {
        const { intake, paralegal, caseNumber } = state;
        return {
          from: 'intake@example.org',
          to: paralegal.email,
          subject: `${state.urgent ? 'URGENT: ' : ''}new case ${caseNumber}`,
          text: `Dear ${paralegal.display_name},
      Please call ${intake.applicant.name} on ${intake.applicant.mobile}.
      Matter: ${intake.matter_type}
      Received: ${intake.receivedAt}
      Hearing: ${intake.hearing_date || 'none set'}
      Notes: ${intake.summary || intake.description || 'none'}`,
        };
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->receive-intake: { source_trigger: webhook, target_job: receive-intake, condition_type: always }
  receive-intake->open-case: { source_job: receive-intake, target_job: open-case, condition_type: on_job_success }
  open-case->brief-paralegal: { source_job: open-case, target_job: brief-paralegal, condition_type: on_job_success }

name: Volunteer onboarding
jobs:
  read-signups:
    name: Read the sign-up sheet
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      getValues('volunteer-signups-sheet', 'Responses!A2:F');

      fn(state => {
        const rows = state.data.values || [];
        const done = state.rowsSeen || 0;

        state.volunteers = rows.slice(done).map(([, first, last, mail, branch, skills]) => {
          return {
            firstName: first.trim(),
            surname: last.trim(),
            email: mail.trim().toLowerCase(),
            branch,
            skills: (skills || '').split(',').map(s => s.trim()).filter(Boolean),
          };
        });
        state.rowCount = rows.length;
        return state;
      });
  add-to-crm:
    name: Add to the CRM
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      each(
        '$.volunteers[*]',
        upsert('Contact', 'Volunteer_Email__c', {
          Volunteer_Email__c: dataValue('email'),
          FirstName: dataValue('firstName'),
          LastName: dataValue('surname'),
          Branch__c: dataValue('branch'),
          Skills__c: state => state.data.skills.join(';'),
        })
      );
  enrol-in-training:
    name: Enrol in induction training
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/api/enrolments/bulk', state => ({
        course: state.courseCode || 'INDUCTION',
        learners: state.volunteers.map(v => ({
          username: v.email,
          display_name: `${v.firstName} ${v.surname}`,
          cohort: v.branch,
        })),
      }));

      fn(state => {
        state.invites = state.data.enrolments.map(e => {
          const volunteer = state.volunteers.find(v => v.email === e.username);
          return {
            address: volunteer.email,
            greeting: `Hello ${volunteer.firstName}`,
            loginUrl: e.magic_link,
          };
        });
        return state;
      });
  welcome:
    name: Send welcome emails
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      each(
        $.invites,
        send({
          from: 'volunteering@example.org',
          to: $.data.address,
          subject: 'Welcome to the team',
          text: `${$.data.greeting},\n\nStart your induction here: ${$.data.loginUrl}`,
        })
      );

      fn(state => ({ rowsSeen: state.rowCount, courseCode: state.courseCode }));
triggers:
  cron: { type: cron, cron_expression: "0 9 * * 1-5" }
edges:
  cron->read-signups: { source_trigger: cron, target_job: read-signups, condition_type: always }
  read-signups->add-to-crm:
    source_job: read-signups
    target_job: add-to-crm
    condition_type: js_expression
    condition_expression: "!state.errors && state.volunteers.length > 0"
  add-to-crm->enrol-in-training: { source_job: add-to-crm, target_job: enrol-in-training, condition_type: on_job_success }
  enrol-in-training->welcome: { source_job: enrol-in-training, target_job: welcome, condition_type: on_job_success }

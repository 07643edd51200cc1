name: School admission form
jobs:
  validate-application:
    name: Validate application
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const { data } = state;
        const problems = [];

        if (!data.pupil?.firstName) problems.push('first name');
        if (!data.pupil?.surname) problems.push('surname');
        if (!data.pupil?.dateOfBirth) problems.push('date of birth');
        if (!['F', 'M'].includes(data.pupil?.sex)) problems.push('sex');
        if (!data.guardian?.email) problems.push('guardian email');
        if (!data.schoolCode) problems.push('school');
        if (!Number.isInteger(data.grade)) problems.push('grade');

        return { ...state, application: data, problems, isValid: problems.length === 0 };
      });
  check-places:
    name: Check for a free place
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      query(
        state =>
          `SELECT Id, Name, Free_Places__c FROM Class__c WHERE School_Code__c = '${state.application.schoolCode}' AND Grade__c = ${state.application.grade}`
      );

      fn(state => {
        const open = state.data.records.find(c => c.Free_Places__c > 0);
        state.classId = open ? open.Id : null;
        state.decision = open ? 'Admitted' : 'Waitlisted';
        return state;
      });
  create-pupil:
    name: Create the pupil
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      create('Contact', state => {
        const { pupil, guardian } = state.application;
        return {
          FirstName: pupil.firstName,
          MiddleName: pupil.middleName,
          LastName: pupil.surname,
          Birthdate: pupil.dateOfBirth,
          Gender__c: pupil.sex === 'F' ? 'Female' : 'Male',
          Guardian_Email__c: guardian.email,
          Previous_School__c: state.application.previousSchool || 'None',
          Class__c: state.classId,
          Admission_Status__c: state.decision,
          School_Year__c: state.schoolYear ?? new Date().getFullYear(),
        };
      });
  email-guardian:
    name: Email the guardian
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send({
        from: 'admissions@schools.example.org',
        to: $.application.guardian.email,
        subject: `Application for ${$.application.pupil.firstName}: ${$.decision}`,
        text: `Thank you for applying for grade ${$.application.grade}. The school will be in touch.`,
      });
  report-incomplete:
    name: Report an incomplete form
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/helpdesk/tickets', {
        queue: 'admissions',
        title: 'Incomplete application',
        description: `Missing or wrong: ${$.problems.join(', ')}`,
        attachment: $.application,
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->validate-application: { source_trigger: webhook, target_job: validate-application, condition_type: always }
  validate-application->check-places: { source_job: validate-application, target_job: check-places, condition_type: js_expression, condition_expression: "state.isValid === true" }
  validate-application->report-incomplete: { source_job: validate-application, target_job: report-incomplete, condition_type: js_expression, condition_expression: "state.isValid === false" }
  check-places->create-pupil: { source_job: check-places, target_job: create-pupil, condition_type: on_job_success }
  create-pupil->email-guardian: { source_job: create-pupil, target_job: email-guardian, condition_type: on_job_success }

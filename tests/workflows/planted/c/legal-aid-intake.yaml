name: Legal aid hotline intake
jobs:
  normalise-call:
    name: Normalise the call
    adaptor: "@openfn/language-common@latest"
    body: |
      const TOPICS = { 1: 'housing', 2: 'employment', 3: 'family', 4: 'documents' };

      fn(state => {
        const { contact, results, run } = state.data;

        // Keep only what the case workers need
        return {
          data: {
            callId: run.uuid,
            callerName: contact.name || 'Not given',
            callbackNumber: contact.urn.replace('tel:', ''),
            language: contact.language || 'eng',
            topic: TOPICS[results.menu.value] || 'other',
            urgent: results.court_date?.category === 'Yes',
          },
        };
      });
  find-adviser:
    name: Find an adviser
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      fn(state => {
        state.intake = state.data;
        return state;
      });

      sql(
        state =>
          `SELECT staff_no, display_name, work_email FROM adviser WHERE speciality IN ('${state.intake.topic}', 'general') ORDER BY open_cases LIMIT 1`
      );

      fn(state => {
        const row = state.data[0];
        if (!row) throw new Error('No adviser is available');
        state.adviser = { id: row.staff_no, name: row.display_name, email: row.work_email };
        return state;
      });
  open-matter:
    name: Open a matter
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/api/matters', {
        source_id: $.intake.callId,
        client: { name: $.intake.callerName, phone: $.intake.callbackNumber, locale: $.intake.language },
        category: $.intake.topic,
        priority: $.intake.urgent ? 'high' : 'normal',
        assignee: $.adviser.id,
      });

      fn(state => {
        state.matterNumber = state.data.matter.number;
        return state;
      });
  tell-adviser:
    name: Tell the adviser
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send(state => {
        const { intake, adviser, matterNumber } = state;
        return {
          from: 'hotline@example.org',
          to: adviser.email,
          subject: `${intake.urgent ? 'URGENT ' : ''}New ${intake.topic} matter ${matterNumber}`,
          text: `Please ring ${intake.callerName} on ${intake.callbackNumber} within two working days.`,
        };
      });
  confirm-to-caller:
    name: Confirm to the caller
    adaptor: "@openfn/language-twilio@latest"
    body: |
      sendSMS({
        from: 'LegalAid',
        to: state => state.intake.callbackNumber,
        body: state => 'Your reference is ' + state.matterNumber + '. ' + state.adviser.name + ' will call you.',
      });
  queue-by-hand:
    name: Queue for manual triage
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      appendValues('hotline-triage-sheet', {
        range: 'Queue!A:D',
        values: [[$.intake.callId, $.intake.callbackNumber, $.intake.topic, JSON.stringify($.errors)]],
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->normalise-call: { source_trigger: webhook, target_job: normalise-call, condition_type: always }
  normalise-call->find-adviser: { source_job: normalise-call, target_job: find-adviser, condition_type: on_job_success }
  find-adviser->open-matter: { source_job: find-adviser, target_job: open-matter, condition_type: on_job_success }
  open-matter->tell-adviser: { source_job: open-matter, target_job: tell-adviser, condition_type: on_job_success }
  open-matter->confirm-to-caller: { source_job: open-matter, target_job: confirm-to-caller, condition_type: on_job_success }
  open-matter->queue-by-hand: { source_job: open-matter, target_job: queue-by-hand, condition_type: on_job_failure }

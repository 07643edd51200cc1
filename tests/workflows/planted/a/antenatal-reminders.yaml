name: Antenatal visit reminders
jobs:
  get-pregnancies:
    name: Get open pregnancy cases
    adaptor: "@openfn/language-commcare@latest"
    body: |
      get('case', { type: 'pregnancy', closed: false, limit: 1000 });

      fn(state => {
        state.cases = state.data.filter(c => {
          const p = c.properties;
          const usable = c.case_id && p.case_name && p.phone_number && p.next_anc_date && p.clinic;
          if (!usable) console.warn('Skipping incomplete case', c.case_id);
          return usable;
        });
        return state;
      });
  pick-due:
    name: Pick the visits that are due
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        // daysAhead can be given in the input of a manual run
        const daysAhead = state.daysAhead ?? 2;
        const target = new Date(Date.now() + daysAhead * 86400000).toISOString().slice(0, 10);

        const dueCases = state.cases
          .filter(c => c.properties.sms_opt_out !== 'yes')
          .filter(c => c.properties.next_anc_date === target);

        // start clean so that the full case list is not carried along
        return { dueCases, targetDate: target };
      });
  send-reminders:
    name: Send the reminders
    adaptor: "@openfn/language-twilio@latest"
    body: |
      const wording = {
        en: (name, clinic, day) => `Hello ${name}, your visit at ${clinic} is on ${day}.`,
        fr: (name, clinic, day) => `Bonjour ${name}, votre visite à ${clinic} est le ${day}.`,
      };

      fn(state => ({ ...state, messageIds: [] }));

      each(
        '$.dueCases[*]',
        sendSMS(state => {
          const props = state.data.properties;
          const write = wording[props.language] || wording.en;
          return {
            from: 'CLINIC',
            to: props.phone_number,
            body: write(props.case_name, props.clinic, state.targetDate),
          };
        }).then(state => {
          state.messageIds.push(state.data.sid);
          return state;
        })
      );
  mark-reminded:
    name: Mark the cases as reminded
    adaptor: "@openfn/language-commcare@latest"
    body: |
      submitXls(
        state =>
          state.dueCases.map((mother, i) => ({
            case_id: mother.case_id,
            reminded_for: mother.properties.next_anc_date,
            reminder_sid: state.messageIds[i],
          })),
        { case_type: 'pregnancy', search_field: 'case_id', create_new_cases: 'off' }
      );
triggers:
  cron: { type: cron, cron_expression: "0 7 * * *" }
edges:
  cron->get-pregnancies: { source_trigger: cron, target_job: get-pregnancies, condition_type: always }
  get-pregnancies->pick-due: { source_job: get-pregnancies, target_job: pick-due, condition_type: on_job_success }
  pick-due->send-reminders: { source_job: pick-due, target_job: send-reminders, condition_type: on_job_success }
  send-reminders->mark-reminded: { source_job: send-reminders, target_job: mark-reminded, condition_type: on_job_success }

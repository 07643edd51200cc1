name: Vaccine fridge alarms
jobs:
  poll-alarms:
    name: Poll the sensor service
    adaptor: "@openfn/language-http@latest"
    body: |
      cursor($.cursor, { defaultValue: 'yesterday' });

      get('/api/alarms', { query: { since: $.cursor } }).then(state => {
        const expected = ['alarmId', 'fridgeSerial', 'siteCode', 'temperature', 'startedAt', 'durationMinutes'];

        state.alarms = state.data.items.filter(alarm => {
          const ok = expected.every(key => key in alarm);
          if (!ok) console.warn('Skipping malformed alarm', alarm.alarmId);
          return ok;
        });
        state.nextCursor = state.data.serverTime;
        return state;
      });
  raise-tickets:
    name: Raise maintenance tickets
    adaptor: "@openfn/language-http@latest"
    body: |
      fn(state => {
        const limit = state.settings?.maxMinutes ?? 60;
        state.serious = state.alarms.filter(a => a.durationMinutes > limit || a.temperature < 0);
        state.ticketByAlarm = {};
        return state;
      });

      each(
        $.serious,
        post('/tickets', state => ({
          title: `Fridge ${state.data.fridgeSerial} reached ${state.data.temperature} C`,
          location: state.data.siteCode,
          external_ref: state.data.alarmId,
          priority: 'urgent',
        })).then(state => {
          // the helpdesk echoes our reference next to its own number
          state.ticketByAlarm[state.data.external_ref] = state.data.ticket_number;
          return state;
        })
      );
  archive-alarms:
    name: Archive alarms
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      fnIf(
        state => state.alarms.length > 0,
        upsertMany('excursion', 'alarm_id', state =>
          state.alarms.map(({ alarmId, fridgeSerial, temperature, startedAt, durationMinutes }) => ({
            alarm_id: alarmId,
            equipment_id: fridgeSerial,
            peak_celsius: temperature,
            began: startedAt,
            minutes: durationMinutes,
            ticket: state.ticketByAlarm[alarmId] ?? null,
          }))
        )
      );

      fn(state => {
        const sites = new Set(state.alarms.map(x => x.siteCode));
        console.log(`Archived alarms from ${[...sites].join(', ')}`);
        return { cursor: state.nextCursor, settings: state.settings };
      });
triggers:
  cron: { type: cron, cron_expression: "*/30 * * * *" }
edges:
  cron->poll-alarms: { source_trigger: cron, target_job: poll-alarms, condition_type: always }
  poll-alarms->raise-tickets: { source_job: poll-alarms, target_job: raise-tickets, condition_type: on_job_success }
  raise-tickets->archive-alarms: { source_job: raise-tickets, target_job: archive-alarms, condition_type: on_job_success }

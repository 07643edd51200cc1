name: Weekly school absence follow-up
jobs:
  load-absentees:
    name: Load absentees
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      sql(
        state => `
          SELECT pupil_id, pupil_name, grade, school_code, guardian_phone, days_absent
          FROM weekly_attendance
          WHERE week_start = date_trunc('week', now())::date
            AND days_absent >= ${Number(state.minDays || 3)}`
      );

      fn(state => {
        state.absentees = state.data;
        return state;
      });

      sql(() => 'SELECT code, name, welfare_officer_id FROM school WHERE active');

      fn(({ data, ...state }) => ({ ...state, schools: data }));
  text-guardians:
    name: Text guardians
    adaptor: "@openfn/language-twilio@latest"
    body: |
      fn(state => {
        state.reachable = state.absentees.filter(p => p.guardian_phone);
        state.messageSids = [];
        return state;
      });

      each(
        $.reachable,
        sendSMS({
          from: 'SchoolInfo',
          to: $.data.guardian_phone,
          body: `${$.data.pupil_name} missed ${$.data.days_absent} days of school this week. Please call the head teacher.`,
        }).then(state => {
          state.messageSids.push(state.data.sid);
          return state;
        })
      );
  open-home-visits:
    name: Open home visit cases
    adaptor: "@openfn/language-commcare@latest"
    body: |
      fn(state => {
        state.visitRows = [];
        for (const pupil of state.absentees) {
          if (pupil.days_absent < 5) continue;
          const school = state.schools.find(s => s.code === pupil.school_code);
          if (!school) continue;
          state.visitRows.push({
            external_id: pupil.pupil_id,
            name: pupil.pupil_name,
            class_level: pupil.grade,
            school_name: school.name,
            owner_id: school.welfare_officer_id,
          });
        }
        return state;
      });

      fnIf(
        state => state.visitRows.length > 0,
        submitXls($.visitRows, {
          case_type: 'home_visit',
          search_field: 'external_id',
          create_new_cases: 'on',
        })
      );
  log-week:
    name: Log the week
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      appendValues('attendance-follow-up-sheet', state => ({
        range: 'Weekly!A:E',
        values: [[
          new Date().toISOString().slice(0, 10),
          state.absentees.length,
          state.absentees.reduce((sum, row) => sum + row.days_absent, 0),
          state.messageSids.length,
          state.visitRows.length,
        ]],
      }));

      fn(state => ({ minDays: state.minDays }));
triggers:
  cron: { type: cron, cron_expression: "0 15 * * 5" }
edges:
  cron->load-absentees: { source_trigger: cron, target_job: load-absentees, condition_type: always }
  load-absentees->text-guardians: { source_job: load-absentees, target_job: text-guardians, condition_type: on_job_success }
  text-guardians->open-home-visits: { source_job: text-guardians, target_job: open-home-visits, condition_type: on_job_success }
  open-home-visits->log-week: { source_job: open-home-visits, target_job: log-week, condition_type: on_job_success }

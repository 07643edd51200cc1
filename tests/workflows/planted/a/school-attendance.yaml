name: Weekly school attendance
jobs:
  read-register:
    name: Read the attendance register
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      getValues('1AttendanceRegisterSheet', 'ThisWeek!A2:G');

      fn(state => {
        state.pupils = [];
        for (const row of state.data.values) {
          if (!row[0]) continue;
          state.pupils.push({
            pupilId: row[0],
            name: row[1],
            school: row[2],
            grade: Number(row[3]),
            daysPresent: Number(row[4]),
            daysOpen: Number(row[5]),
            guardianPhone: row[6],
          });
        }
        return state;
      });
  summarise:
    name: Summarise by school
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const totals = state.pupils.reduce((acc, p) => {
          acc[p.school] = acc[p.school] || { enrolled: 0, attended: 0, possible: 0 };
          acc[p.school].enrolled += 1;
          acc[p.school].attended += p.daysPresent;
          acc[p.school].possible += p.daysOpen;
          return acc;
        }, {});

        state.schoolSummaries = Object.entries(totals).map(([code, t]) => ({
          schoolCode: code,
          enrolment: t.enrolled,
          attendanceRate: Math.round((100 * t.attended) / t.possible),
        }));
        state.atRisk = state.pupils.filter(p => p.daysPresent / p.daysOpen < 0.6);
        state.weekEnding = state.weekOverride || new Date().toISOString().slice(0, 10);
        return state;
      });
  load-emis:
    name: Load into the EMIS database
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      each(
        '$.schoolSummaries[*]',
        upsert('weekly_attendance', 'ON CONSTRAINT weekly_attendance_pkey', {
          emis_code: $.data.schoolCode,
          week_ending: $.weekEnding,
          pupils: $.data.enrolment,
          rate_pct: $.data.attendanceRate,
        })
      );
  text-guardians:
    name: Text the guardians
    adaptor: "@openfn/language-twilio@latest"
    body: |
      each(
        $.atRisk,
        sendSMS(({ data: pupil }) => ({
          from: 'SCHOOL',
          to: pupil.guardianPhone,
          body: `${pupil.name} (grade ${pupil.grade}) missed ${pupil.daysOpen - pupil.daysPresent} days this week.`,
        }))
      );
triggers:
  cron: { type: cron, cron_expression: "0 16 * * 5" }
edges:
  cron->read-register: { source_trigger: cron, target_job: read-register, condition_type: always }
  read-register->summarise: { source_job: read-register, target_job: summarise, condition_type: on_job_success }
  summarise->load-emis: { source_job: summarise, target_job: load-emis, condition_type: on_job_success }
  summarise->text-guardians: { source_job: summarise, target_job: text-guardians, condition_type: on_job_success }

name: Fleet servicing reminders
jobs:
  load-vehicles:
    name: Load vehicles
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      sql(
        () => `
          SELECT plate_no, depot_code, tracker_id, last_service_km, service_interval_km
          FROM vehicles
          WHERE retired = false
        `
      );

      fn(state => {
        return { vehicles: state.data, marginKm: state.marginKm };
      });
  read-odometers:
    name: Read odometers
    adaptor: "@openfn/language-http@latest"
    body: |
      get('/telematics/v2/devices', {
        query: { ids: $.vehicles.map(v => v.tracker_id).join(',') },
      });

      fn(state => {
        state.odometers = {};
        for (const device of state.data.devices) {
          state.odometers[device.id] = Math.round(device.odometer_m / 1000);
        }
        return state;
      });
  pick-due:
    name: Pick those due
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const margin = state.marginKm ?? 500;
        state.dueVehicles = state.vehicles.filter(v => {
          const driven = state.odometers[v.tracker_id] - v.last_service_km;
          return driven + margin >= v.service_interval_km;
        });
        return state;
      });
  open-work-orders:
    name: Open work orders
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      each(
        $.dueVehicles,
        create('WorkOrder', {
          Subject: `Routine service for ${$.data.plate_no}`,
          Depot__c: $.data.depot_code,
          Odometer__c: state => state.odometers[state.data.tracker_id],
          Priority: 'Medium',
        })
      );
  mail-fleet-office:
    name: Mail the fleet office
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      fn(state => {
        const rows = state.dueVehicles.map(({ plate_no, depot_code }) => `${plate_no} (${depot_code})`);
        state.mailText = [`${rows.length} of ${state.vehicles.length} vehicles are due:`, ...rows].join('\n');
        return state;
      });

      send({
        from: 'fleet@haulage.example.org',
        to: 'workshop@haulage.example.org',
        subject: 'Services due this week',
        text: $.mailText,
      });
triggers:
  cron: { type: cron, cron_expression: "0 5 * * 1" }
edges:
  cron->load-vehicles: { source_trigger: cron, target_job: load-vehicles, condition_type: always }
  load-vehicles->read-odometers: { source_job: load-vehicles, target_job: read-odometers, condition_type: on_job_success }
  read-odometers->pick-due: { source_job: read-odometers, target_job: pick-due, condition_type: on_job_success }
  pick-due->open-work-orders: { source_job: pick-due, target_job: open-work-orders, condition_type: js_expression, condition_expression: "state.dueVehicles?.length > 0" }
  open-work-orders->mail-fleet-office: { source_job: open-work-orders, target_job: mail-fleet-office, condition_type: on_job_success }

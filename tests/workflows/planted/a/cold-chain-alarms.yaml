name: Vaccine fridge temperature alarms
jobs:
  parse-telemetry:
    name: Parse the logger message
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(function (state) {
        var msg = state.data;
        var reading = {};
        reading.deviceId = msg.dev_eui;
        reading.celsius = msg.decoded.temp_x10 / 10;
        reading.batteryPct = msg.decoded.batt;
        reading.takenAt = new Date(msg.ts * 1000).toISOString();
        state.reading = reading;
        return state;
      });
  look-up-fridge:
    name: Look up the fridge
    adaptor: "@openfn/language-http@latest"
    body: |
      get(state => `/equipment/by-logger/${state.reading.deviceId}`);

      fn(state => {
        const { asset_tag, site, limits, technician } = state.data;
        state.fridge = {
          tag: asset_tag,
          facility: site.name,
          orgUnit: site.dhis2_id,
          range: { min: limits.low, max: limits.high },
          onCall: technician.phone,
        };
        return state;
      });
  store-reading:
    name: Store the reading
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      insert('fridge_reading', state => ({
        asset_tag: state.fridge.tag,
        temperature: state.reading.celsius,
        battery: state.reading.batteryPct,
        recorded_at: state.reading.takenAt,
      }));
  assess:
    name: Assess the reading
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const t = state.reading.celsius;
        const { min, max } = state.fridge.range;
        state.excursion = null;
        if (t < min) {
          state.excursion = { kind: 'freeze', degreesOut: min - t };
        } else if (t > max) {
          state.excursion = { kind: 'heat', degreesOut: t - max };
        }
        return state;
      });
  page-technician:
    name: Page the technician
    adaptor: "@openfn/language-twilio@latest"
    body: |
      sendSMS({
        from: 'COLDCHAIN',
        to: $.fridge.onCall,
        body: `${$.excursion.kind} alarm: ${$.fridge.tag} at ${$.fridge.facility} reads ${$.reading.celsius} C`,
      }).then(state => {
        state.pageSid = state.data.sid;
        return state;
      });
  record-excursion:
    name: Record the excursion in DHIS2
    adaptor: "@openfn/language-dhis2@latest"
    body: |
      create('events', ({ fridge, reading, excursion, pageSid }) => ({
        program: 'cldChainEx1',
        orgUnit: fridge.orgUnit,
        occurredAt: reading.takenAt,
        dataValues: [
          { dataElement: 'excursnType', value: excursion.kind },
          { dataElement: 'excursnSize', value: excursion.degreesOut },
          { dataElement: 'pageMessage', value: pageSid },
        ],
      }));
  flag-unknown-logger:
    name: Flag an unknown logger
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send({
        from: 'coldchain@example.org',
        to: 'assets@example.org',
        subject: 'Logger lookup failed',
        text: `Logger ${$.reading.deviceId} reported at ${$.reading.takenAt} but could not be matched.`,
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->parse-telemetry: { source_trigger: webhook, target_job: parse-telemetry, condition_type: always }
  parse-telemetry->look-up-fridge: { source_job: parse-telemetry, target_job: look-up-fridge, condition_type: on_job_success }
  look-up-fridge->store-reading: { source_job: look-up-fridge, target_job: store-reading, condition_type: on_job_success }
  look-up-fridge->flag-unknown-logger: { source_job: look-up-fridge, target_job: flag-unknown-logger, condition_type: on_job_failure }
  store-reading->assess: { source_job: store-reading, target_job: assess, condition_type: on_job_success }
  assess->page-technician:
    source_job: assess
    target_job: page-technician
    condition_type: js_expression
    condition_expression: "!state.errors && !!state.excursion"
  page-technician->record-excursion: { source_job: page-technician, target_job: record-excursion, condition_type: on_job_success }

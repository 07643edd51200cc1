name: Ranger patrol observations
jobs:
  fetch-events:
    name: Fetch patrol events
    adaptor: "@openfn/language-http@latest"
    body: |
      fn(state => {
        state.runStartedAt = new Date().toISOString();
        return state;
      });

      // lastSync is left on state by the previous run's last step
      get('/activity/events', {
        query: { updated_since: $.lastSync || '2025-01-01T00:00:00Z', page_size: 500 },
      }).then(state => {
        state.rawEvents = state.data.results;
        return state;
      });
  classify-events:
    name: Split into sightings and threats
    adaptor: "@openfn/language-common@latest"
    body: |
      function common(ev) {
        return {
          serial: ev.serial_number,
          observedAt: ev.time,
          coords: { lat: ev.location.latitude, lng: ev.location.longitude },
          team: ev.reported_by?.name ?? 'unknown',
        };
      }

      fn(({ rawEvents, ...state }) => {
        const sightings = rawEvents
          .filter(ev => ev.event_category === 'wildlife')
          .map(ev => ({ ...common(ev), species: ev.event_details.taxon, headCount: ev.event_details.number }));

        const threats = rawEvents
          .filter(ev => ev.event_category === 'security')
          .map(ev => ({ ...common(ev), threatType: ev.event_type, severity: ev.priority >= 300 ? 'high' : 'low' }));

        return { ...state, patrol: { sightings, threats } };
      });
  save-sightings:
    name: Save the sightings
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      fnIf(
        state => state.patrol.sightings.length > 0,
        upsertMany('sighting', 'serial_no', state =>
          state.patrol.sightings.map(s => ({
            serial_no: s.serial,
            taxon: s.species,
            individuals: s.headCount,
            seen_at: s.observedAt,
            geom: `POINT(${s.coords.lng} ${s.coords.lat})`,
          }))
        )
      );
  report-threats:
    name: Report serious threats
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      fn(state => {
        state.seriousThreats = state.patrol.threats.filter(t => t.severity === 'high');
        return state;
      });

      each(
        '$.seriousThreats[*]',
        upsert(
          'Incident__c',
          'Serial__c',
          fields(
            field('Serial__c', dataValue('serial')),
            field('Type__c', dataValue('threatType')),
            field('Reported_By__c', dataValue('team')),
            field('Latitude__c', dataValue('coords.lat')),
            field('Longitude__c', dataValue('coords.lng'))
          )
        )
      );
  finish:
    name: Move the cursor and clean up
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        console.log(`${state.patrol.sightings.length} sightings, ${state.seriousThreats.length} incidents`);
        return { lastSync: state.runStartedAt };
      });
triggers:
  cron: { type: cron, cron_expression: "15 * * * *" }
edges:
  cron->fetch-events: { source_trigger: cron, target_job: fetch-events, condition_type: always }
  fetch-events->classify-events: { source_job: fetch-events, target_job: classify-events, condition_type: on_job_success }
  classify-events->save-sightings: { source_job: classify-events, target_job: save-sightings, condition_type: on_job_success }
  save-sightings->report-threats: { source_job: save-sightings, target_job: report-threats, condition_type: on_job_success }
  report-threats->finish: { source_job: report-threats, target_job: finish, condition_type: on_job_success }

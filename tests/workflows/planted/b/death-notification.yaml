name: Death notification to the civil registry
jobs:
  accept-notification:
    name: Accept notification
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        state.notification = state.data;
        state.receivedAt = new Date().toISOString();
        return state;
      });

      fn(state => {
        const n = state.notification;
        for (const key of ['notificationNo', 'deceased', 'dateOfDeath', 'facilityCode', 'informant']) {
          if (n[key] === undefined || n[key] === '') throw new Error(`${key} is required`);
        }
        for (const key of ['nationalId', 'fullName', 'sex']) {
          if (!n.deceased[key]) throw new Error(`deceased.${key} is required`);
        }
        if (!/^\+\d{9,14}$/.test(n.informant.mobile)) throw new Error('Bad informant number');
        return state;
      });
  declare-death:
    name: Declare the death
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/crvs/deaths', {
        sourceReference: $.notification.notificationNo,
        person: {
          nid: $.notification.deceased.nationalId,
          name: $.notification.deceased.fullName,
          gender: $.notification.deceased.sex,
        },
        eventDate: $.notification.dateOfDeath,
        mannerOfDeath: $.notification.manner || 'NATURAL',
        declaredAt: $.receivedAt,
      });

      fn(({ data, response, ...state }) => ({ ...state, trackingId: data.trackingId }));
  record-mortality:
    name: Record the mortality event
    adaptor: "@openfn/language-dhis2@latest"
    body: |
      create('events', state => {
        const death = state.notification;
        const dataValues = [
          { dataElement: 'mQ3sEx00aB1', value: death.deceased.sex },
          { dataElement: 'mQ3tRk00aB2', value: state.trackingId },
        ];
        if (death.causeCode) {
          dataValues.push({ dataElement: 'mQ3iCd00aB3', value: death.causeCode });
        }
        return {
          program: 'mQ3pRg00aB0',
          orgUnit: death.facilityCode,
          occurredAt: death.dateOfDeath,
          status: 'COMPLETED',
          dataValues,
        };
      });
  inform-family:
    name: Inform the family
    adaptor: "@openfn/language-twilio@latest"
    body: |
      sendSMS({
        from: 'REGISTRY',
        to: state => state.notification.informant.mobile,
        body: state => `The death has been declared. Quote ${state.trackingId} at the registry office.`,
      });
  queue-for-clerk:
    name: Queue for a clerk
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      insert('manual_declarations', {
        reference: $.notification.notificationNo,
        payload: state => JSON.stringify(state.notification),
        failure: state => JSON.stringify(state.errors),
        received_at: $.receivedAt,
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->accept-notification: { source_trigger: webhook, target_job: accept-notification, condition_type: always }
  accept-notification->declare-death: { source_job: accept-notification, target_job: declare-death, condition_type: on_job_success }
  declare-death->record-mortality: { source_job: declare-death, target_job: record-mortality, condition_type: on_job_success }
  record-mortality->inform-family: { source_job: record-mortality, target_job: inform-family, condition_type: on_job_success }
  declare-death->queue-for-clerk: { source_job: declare-death, target_job: queue-for-clerk, condition_type: on_job_failure }

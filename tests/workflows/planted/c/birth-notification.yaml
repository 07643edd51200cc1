name: Birth notification to civil registry
jobs:
  validate-notification:
    name: Validate notification
    adaptor: "@openfn/language-common@latest"
    body: |
      const REQUIRED = [
        'notificationId',
        'childFirstName',
        'childLastName',
        'sex',
        'dateOfBirth',
        'facilityCode',
        'motherNationalId',
        'motherPhone',
      ];

      fn(state => {
        const missing = REQUIRED.filter(f => !state.data[f]);
        if (missing.length > 0) {
          throw new Error(`Notification is missing: ${missing.join(', ')}`);
        }
        if (!['male', 'female'].includes(state.data.sex)) {
          throw new Error('Unrecognised value for sex');
        }
        state.notification = state.data;
        return state;
      });
  find-facility:
    name: Find facility in DHIS2
    adaptor: "@openfn/language-dhis2@latest"
    body: |
      get('organisationUnits', {
        filter: `code:eq:${$.notification.facilityCode}`,
        fields: 'id,displayName',
      });

      fn(state => {
        const [unit] = state.data.organisationUnits;
        if (!unit) throw new Error('Facility is not in DHIS2');
        state.orgUnitId = unit.id;
        state.facilityName = unit.displayName;
        return state;
      });
  register-birth:
    name: Register birth
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/v1/births', state => {
        const n = state.notification;
        return {
          externalRef: n.notificationId,
          child: {
            givenName: n.childFirstName,
            familyName: n.childLastName,
            gender: n.sex,
            birthDate: n.dateOfBirth,
            // optional on the form: not every facility has a scale
            weightGrams: n.birthWeight ?? null,
          },
          informant: { relation: 'MOTHER', nid: n.motherNationalId },
          placeOfBirth: state.facilityName,
        };
      }).then(state => {
        state.registrationNumber = state.data.registrationNumber;
        return state;
      });
  record-event:
    name: Record birth event
    adaptor: "@openfn/language-dhis2@latest"
    body: |
      create('events', {
        program: 'bRthNtf0001',
        orgUnit: $.orgUnitId,
        occurredAt: $.notification.dateOfBirth,
        status: 'COMPLETED',
        dataValues: [
          { dataElement: 'dEsex000001', value: $.notification.sex },
          { dataElement: 'dEregNo0001', value: $.registrationNumber },
        ],
      });
  text-mother:
    name: Text the mother
    adaptor: "@openfn/language-twilio@latest"
    body: |
      sendSMS(state => ({
        from: state.configuration.senderId || 'CivilReg',
        to: state.notification.motherPhone,
        body: `The birth of ${state.notification.childFirstName} is registered under number ${state.registrationNumber}.`,
      }));

      fn(state => {
        console.log('SMS queued', state.data.sid, state.data.status);
        return { registrationNumber: state.registrationNumber };
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->validate-notification: { source_trigger: webhook, target_job: validate-notification, condition_type: always }
  validate-notification->find-facility: { source_job: validate-notification, target_job: find-facility, condition_type: on_job_success }
  find-facility->register-birth: { source_job: find-facility, target_job: register-birth, condition_type: on_job_success }
  register-birth->record-event: { source_job: register-birth, target_job: record-event, condition_type: on_job_success }
  record-event->text-mother: { source_job: record-event, target_job: text-mother, condition_type: on_job_success }

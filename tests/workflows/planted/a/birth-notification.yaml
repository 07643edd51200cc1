name: Facility birth notification to civil registry
jobs:
  validate-notification:
    name: Validate birth notification
    adaptor: "@openfn/language-common@latest"
    body: |
      // The maternity app posts one notification per live birth.
      fn(state => {
        const required = [
          'notification_id',
          'child_name',
          'sex',
          'date_of_birth',
          'facility_code',
          'mother_name',
          'mother_phone',
        ];
        const missing = required.filter(f => !state.data[f]);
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
    name: Find the facility in DHIS2
    adaptor: "@openfn/language-dhis2@latest"
    body: |
      get('organisationUnits', {
        filter: `code:eq:${$.notification.facility_code}`,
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
    name: Register the birth
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/v1/births', state => {
        const n = state.notification;
        return {
          externalRef: n.notification_id,
          child: {
            fullName: n.child_name,
            gender: n.sex,
            birthDate: n.date_of_birth,
            // not every facility has scales
            weightGrams: n.birth_weight ?? null,
          },
          informant: { relation: 'MOTHER', fullName: n.mother_name },
          placeOfBirth: state.facilityName,
        };
      });

      fn(state => {
        state.registrationNumber = state.data.registration_no;
        return state;
      });
  record-event:
    name: Record the birth event
    adaptor: "@openfn/language-dhis2@latest"
    body: |
      create('events', {
        program: 'bRthNotif01',
        orgUnit: $.orgUnitId,
        occurredAt: $.notification.date_of_birth,
        status: 'COMPLETED',
        dataValues: [
          { dataElement: 'sexOfChild1', value: $.notification.sex },
          { dataElement: 'regNumber01', value: $.registrationNumber },
        ],
      });
  text-mother:
    name: Text the mother
    adaptor: "@openfn/language-twilio@latest"
    body: |
      sendSMS(state => {
        const { child_name, mother_phone } = state.notification;
        return {
          from: state.configuration.senderId || 'REGISTRY',
          to: mother_phone,
          body: `The birth of ${child_name} is registered under ${state.registrationNumber}.`,
        };
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->validate-notification: { source_trigger: webhook, target_job: validate-notification, condition_type: always }
  validate-notification->find-facility: { source_job: validate-notification, target_job: find-facility, condition_type: on_job_success }
  find-facility->register-birth: { source_job: find-facility, target_job: register-birth, condition_type: on_job_success }
  register-birth->record-event: { source_job: register-birth, target_job: record-event, condition_type: on_job_success }
  record-event->text-mother: { source_job: record-event, target_job: text-mother, condition_type: on_job_success }

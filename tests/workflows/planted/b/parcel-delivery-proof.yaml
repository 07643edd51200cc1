name: Parcel proof of delivery
jobs:
  check-scan:
    name: Check the driver's scan
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const required = ['waybill', 'outcome', 'scannedAt', 'driverId', 'recipient'];
        const missing = required.filter(f => !state.data[f]);
        if (missing.length > 0) {
          throw new Error(`Scan is missing: ${missing.join(', ')}`);
        }
        if (typeof state.data.recipient.phone !== 'string') {
          throw new Error('The recipient has no phone number');
        }
        state.scan = state.data;
        return state;
      });
  find-consignment:
    name: Find the consignment
    adaptor: "@openfn/language-http@latest"
    body: |
      get(`/consignments/${$.scan.waybill}`).then(state => {
        state.consignment = state.data;
        state.late = new Date(state.scan.scannedAt) > new Date(state.data.promised_by);
        return state;
      });
  log-attempt:
    name: Log the attempt
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      insert('delivery_attempts', state => ({
        tracking_number: state.scan.waybill,
        consignment_id: state.consignment.id,
        status: state.scan.outcome,
        courier: state.scan.driverId,
        attempted_at: state.scan.scannedAt,
        was_late: state.late,
        // the app sends these only when the phone has them
        photo_url: state.scan.photoUrl,
        latitude: state.scan.gps?.lat ?? null,
        longitude: state.scan.gps?.lng ?? null,
      }));
  text-recipient:
    name: Text the recipient
    adaptor: "@openfn/language-twilio@latest"
    body: |
      sendSMS({
        from: $.smsSender || 'PARCELS',
        to: $.scan.recipient.phone,
        body: `We could not deliver parcel ${$.scan.waybill}. We will try again tomorrow.`,
      });
  tell-shipper:
    name: Tell the shipper
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send(state => {
        const { scan, consignment } = state;
        return {
          from: 'tracking@parcels.example.org',
          to: consignment.shipper.email,
          subject: `Delivered: ${scan.waybill}`,
          text: `Signed for at ${scan.scannedAt}. ${scan.driverNote || ''}`,
        };
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->check-scan: { source_trigger: webhook, target_job: check-scan, condition_type: always }
  check-scan->find-consignment: { source_job: check-scan, target_job: find-consignment, condition_type: on_job_success }
  find-consignment->log-attempt: { source_job: find-consignment, target_job: log-attempt, condition_type: on_job_success }
  log-attempt->text-recipient: { source_job: log-attempt, target_job: text-recipient, condition_type: js_expression, condition_expression: "state.scan.outcome === 'failed' && !state.errors" }
  log-attempt->tell-shipper: { source_job: log-attempt, target_job: tell-shipper, condition_type: js_expression, condition_expression: "state.scan.outcome === 'delivered' && !state.errors" }

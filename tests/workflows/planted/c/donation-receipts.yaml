name: Online donations to Salesforce
jobs:
  accept-donation:
    name: Accept donation
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const donation = state.data;
        const problems = [];

        if (!donation.transaction_id) problems.push('no transaction id');
        if (typeof donation.amount !== 'number' || donation.amount <= 0) problems.push('bad amount');
        if (typeof donation.currency !== 'string') problems.push('no currency');
        if (!donation.paid_at) problems.push('no payment time');
        if (!donation.donor?.email) problems.push('no donor email');
        if (!donation.donor?.first_name || !donation.donor?.last_name) problems.push('no donor name');

        if (problems.length) throw new Error(problems.join('; '));

        return { ...state, donation, source: state.request?.headers?.['x-source'] ?? 'website' };
      });
  upsert-donor:
    name: Upsert donor
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      upsert('Contact', 'Donor_Key__c', {
        Donor_Key__c: $.donation.donor.email.toLowerCase(),
        FirstName: $.donation.donor.first_name,
        LastName: $.donation.donor.last_name,
        LeadSource: $.source,
      });

      query(
        state =>
          `SELECT Id, AccountId FROM Contact WHERE Donor_Key__c = '${state.donation.donor.email.toLowerCase().replace(/'/g, "\\'")}'`
      ).then(state => {
        state.contact = state.data.records[0];
        return state;
      });
  create-gift:
    name: Create gift
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      upsert('Opportunity', 'Payment_Reference__c', state => {
        const { transaction_id, amount, currency, paid_at, campaign = 'General fund' } = state.donation;
        return {
          Payment_Reference__c: transaction_id,
          Name: `${campaign} ${transaction_id}`,
          Amount: amount,
          CurrencyIsoCode: currency,
          CloseDate: paid_at,
          StageName: 'Closed Won',
          AccountId: state.contact.AccountId,
          Primary_Contact__c: state.contact.Id,
        };
      });
  send-receipt:
    name: Send receipt
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      fn(state => {
        const gift = state.donation;
        state.receiptText = [
          `Dear ${gift.donor.first_name},`,
          `Thank you for your gift of ${gift.amount} ${gift.currency}.`,
          `Your reference is ${gift.transaction_id}.`,
        ].join('\n\n');
        return state;
      });

      send({
        from: 'giving@example.org',
        to: $.donation.donor.email,
        subject: 'Your donation receipt',
        text: $.receiptText,
      });
  log-failure:
    name: Log failed gift for finance
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      appendValues('finance-exceptions-sheet', state => ({
        range: 'Failed!A:D',
        values: [
          [
            new Date().toISOString(),
            state.donation.transaction_id,
            state.donation.amount,
            Object.values(state.errors || {}).map(e => e.message).join(' | '),
          ],
        ],
      }));
triggers:
  webhook: { type: webhook }
edges:
  webhook->accept-donation: { source_trigger: webhook, target_job: accept-donation, condition_type: always }
  accept-donation->upsert-donor: { source_job: accept-donation, target_job: upsert-donor, condition_type: on_job_success }
  upsert-donor->create-gift: { source_job: upsert-donor, target_job: create-gift, condition_type: on_job_success }
  create-gift->send-receipt: { source_job: create-gift, target_job: send-receipt, condition_type: on_job_success }
  create-gift->log-failure: { source_job: create-gift, target_job: log-failure, condition_type: on_job_failure }

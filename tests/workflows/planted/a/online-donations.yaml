name: Online donations to Salesforce
jobs:
  check-donation:
    name: Check the donation event
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const gift = state.data.payload;
        if (!gift) throw new Error('Event has no payload');
        if (!gift.transactionId) throw new Error('No transaction id');
        if (typeof gift.amount !== 'number' || gift.amount <= 0) throw new Error('Bad amount');
        if (typeof gift.currency !== 'string') throw new Error('No currency');
        if (!gift.paidAt) throw new Error('No payment date');
        if (!gift.donor?.email || !gift.donor?.lastName) throw new Error('Donor is incomplete');

        return { ...state, donation: gift, eventType: state.data.type };
      });
  upsert-donor:
    name: Upsert the donor
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      upsert('Contact', 'Donor_Email__c', {
        Donor_Email__c: $.donation.donor.email.toLowerCase(),
        FirstName: $.donation.donor.firstName ?? '',
        LastName: $.donation.donor.lastName,
        LeadSource: 'Web',
      });

      query(
        state => `SELECT Id, AccountId FROM Contact WHERE Donor_Email__c = '${state.donation.donor.email.toLowerCase()}'`
      ).then(state => {
        state.contact = state.data[0];
        return state;
      });
  create-opportunity:
    name: Create the opportunity
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      upsert('Opportunity', 'Transaction_Id__c', ({ donation, contact, eventType }) => ({
        Transaction_Id__c: donation.transactionId,
        Name: `Web gift ${donation.transactionId}`,
        AccountId: contact.AccountId,
        ContactId: contact.Id,
        Amount: donation.amount,
        CurrencyIsoCode: donation.currency.toUpperCase(),
        CloseDate: donation.paidAt.slice(0, 10),
        StageName: 'Closed Won',
        Type: eventType === 'subscription.charged' ? 'Recurring' : 'One-off',
        Appeal__c: donation.campaign || 'General fund',
      }));
  send-receipt:
    name: Send the receipt
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      fn(state => {
        const d = state.donation;
        state.receiptText =
          `Dear ${d.donor.firstName || 'friend'},\n\n` +
          `Thank you for your gift of ${d.amount.toFixed(2)} ${d.currency}. ` +
          `Your reference is ${d.transactionId}.`;
        return state;
      });

      send({
        from: 'giving@example.org',
        to: $.donation.donor.email,
        subject: 'Your donation receipt',
        text: $.receiptText,
      });
  log-failure:
    name: Log a failed gift for finance
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      appendValues('1FinanceExceptionsSheet', {
        range: 'Failed!A:D',
        values: state => [
          [
            new Date().toISOString(),
            state.donation.transactionId,
            state.donation.amount,
            Object.values(state.errors).map(e => e.message).join('; '),
          ],
        ],
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->check-donation: { source_trigger: webhook, target_job: check-donation, condition_type: always }
  check-donation->upsert-donor: { source_job: check-donation, target_job: upsert-donor, condition_type: on_job_success }
  upsert-donor->create-opportunity: { source_job: upsert-donor, target_job: create-opportunity, condition_type: on_job_success }
  create-opportunity->send-receipt: { source_job: create-opportunity, target_job: send-receipt, condition_type: on_job_success }
  create-opportunity->log-failure: { source_job: create-opportunity, target_job: log-failure, condition_type: on_job_failure }

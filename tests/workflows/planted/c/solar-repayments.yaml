name: Solar kit repayments
jobs:
  read-payment:
    name: Read the payment callback
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const { TransID, TransAmount, BillRefNumber, MSISDN } = state.data;
        if (!TransID || !/^\w+$/.test(BillRefNumber ?? '')) throw new Error('Not a payment confirmation');

        const payment = {
          receipt: TransID,
          amount: parseFloat(TransAmount),
          accountNo: BillRefNumber.toUpperCase(),
          payerPhone: `+${MSISDN}`,
          receivedAt: new Date().toISOString(),
        };
        return { ...state, payment };
      });
  load-contract:
    name: Load the contract
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      query(
        `SELECT Id, Kit_Serial__c, Daily_Rate__c, Balance__c FROM Lease__c WHERE Account_Number__c = '${$.payment.accountNo}'`
      );

      fn(state => {
        const lease = state.data.records[0];
        if (!lease) throw new Error('No lease for this account');
        state.contract = {
          id: lease.Id,
          serial: lease.Kit_Serial__c,
          dailyRate: lease.Daily_Rate__c,
          balance: lease.Balance__c,
        };
        return state;
      });
  work-out-credit:
    name: Work out the credit
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const { payment, contract } = state;
        const remaining = Math.max(contract.balance - payment.amount, 0);
        const days = Math.floor(payment.amount / contract.dailyRate) + (state.promotion?.bonusDays ?? 0);

        Object.assign(state, { credit: { days, remaining, paidOff: remaining === 0 } });
        return state;
      });
  get-token:
    name: Get an unlock token
    adaptor: "@openfn/language-http@latest"
    body: |
      post(`/devices/${$.contract.serial}/tokens`, state =>
        state.credit.paidOff ? { type: 'unlock' } : { type: 'add_time', duration: state.credit.days }
      ).then(state => {
        console.log('Token service replied', state.response.statusCode);
        state.unlockCode = state.data.token.value;
        return state;
      });
  post-repayment:
    name: Post the repayment
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      create('Repayment__c', {
        Lease__c: $.contract.id,
        Receipt__c: $.payment.receipt,
        Amount__c: $.payment.amount,
        Paid_On__c: $.payment.receivedAt,
      });

      update('Lease__c', { Id: $.contract.id, Balance__c: $.credit.remaining });
  text-token:
    name: Text the token
    adaptor: "@openfn/language-twilio@latest"
    body: |
      sendSMS(state => {
        const tail = state.credit.paidOff ? 'The kit is now yours.' : `It adds ${state.credit.days} days of light.`;
        return {
          from: 'SolarPay',
          to: state.payment.payerPhone,
          body: `Enter ${state.unlockCode} on your keypad. ${tail}`,
        };
      });
  flag-unmatched:
    name: Flag an unmatched payment
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send({
        from: 'payments@example.org',
        to: 'accounts@example.org',
        subject: `Unmatched payment ${$.payment.receipt}`,
        text: `${$.payment.amount} KES came in for account ${$.payment.accountNo}, but we could not load its lease.`,
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->read-payment: { source_trigger: webhook, target_job: read-payment, condition_type: always }
  read-payment->load-contract: { source_job: read-payment, target_job: load-contract, condition_type: on_job_success }
  load-contract->work-out-credit: { source_job: load-contract, target_job: work-out-credit, condition_type: on_job_success }
  load-contract->flag-unmatched: { source_job: load-contract, target_job: flag-unmatched, condition_type: on_job_failure }
  work-out-credit->get-token: { source_job: work-out-credit, target_job: get-token, condition_type: on_job_success }
  get-token->post-repayment: { source_job: get-token, target_job: post-repayment, condition_type: on_job_success }
  post-repayment->text-token: { source_job: post-repayment, target_job: text-token, condition_type: on_job_success }

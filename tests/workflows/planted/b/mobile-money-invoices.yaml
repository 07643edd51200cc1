name: Match mobile money payments to invoices
jobs:
  parse-payment:
    name: Parse the payment
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const { TransID, TransAmount, BillRefNumber, MSISDN, TransTime } = state.data;
        return {
          ...state,
          data: {
            receiptNo: TransID,
            amount: parseFloat(TransAmount),
            invoiceNo: BillRefNumber.toUpperCase(),
            payerPhone: `+${MSISDN}`,
            paidOn: `${TransTime.slice(0, 4)}-${TransTime.slice(4, 6)}-${TransTime.slice(6, 8)}`,
          },
        };
      });
  find-invoice:
    name: Find the invoice
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      fn(state => {
        state.payment = state.data;
        return state;
      });

      query(`SELECT Id, Balance__c, Account__r.Name FROM Invoice__c WHERE Name = '${$.payment.invoiceNo}'`);

      fn(state => {
        const [row] = state.data.records;
        state.invoice = row ? { id: row.Id, owed: row.Balance__c, customer: row.Account__r.Name } : null;
        return state;
      });
  apply-payment:
    name: Apply the payment
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      upsert('Payment__c', 'Receipt_No__c', {
        Receipt_No__c: $.payment.receiptNo,
        Invoice__c: $.invoice.id,
        Amount__c: $.payment.amount,
        Date__c: $.payment.paidOn,
      });

      fn(state => {
        state.remaining = Math.max(0, state.invoice.owed - state.payment.amount);
        return state;
      });
  send-receipt:
    name: Send a receipt
    adaptor: "@openfn/language-twilio@latest"
    body: |
      sendSMS(state => {
        const currency = state.currency || 'KES';
        return {
          from: 'AGRISHOP',
          to: state.payment.payerPhone,
          body: `Thank you, ${state.invoice.customer}. You now owe ${currency} ${state.remaining}.`,
        };
      });
  park-in-suspense:
    name: Park in the suspense sheet
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      appendValues('1suspenseAccount', {
        range: 'Unmatched!A1:D1',
        values: [[$.payment.paidOn, $.payment.receiptNo, $.payment.amount, $.payment.payerPhone]],
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->parse-payment: { source_trigger: webhook, target_job: parse-payment, condition_type: always }
  parse-payment->find-invoice: { source_job: parse-payment, target_job: find-invoice, condition_type: on_job_success }
  find-invoice->apply-payment: { source_job: find-invoice, target_job: apply-payment, condition_type: js_expression, condition_expression: "!!state.invoice" }
  find-invoice->park-in-suspense: { source_job: find-invoice, target_job: park-in-suspense, condition_type: js_expression, condition_expression: "state.invoice === null" }
  apply-payment->send-receipt: { source_job: apply-payment, target_job: send-receipt, condition_type: on_job_success }

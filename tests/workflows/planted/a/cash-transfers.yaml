name: Cash transfer payment run
jobs:
  get-entitlements:
    name: Get approved entitlements
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      query(
        "SELECT Id, Amount__c, Household__r.Name, Household__r.Wallet_Number__c FROM Entitlement__c WHERE Status__c = 'Approved'"
      );

      fn(state => {
        state.payees = state.data.map(rec => {
          return {
            entitlementId: rec.Id,
            household: rec.Household__r.Name,
            wallet: rec.Household__r.Wallet_Number__c,
            amount: rec.Amount__c,
          };
        });
        return state;
      });
  prepare-batch:
    name: Prepare the batch
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const ceiling = state.settings?.maxTransfer ?? 50000;
        const payable = state.payees.filter(p => p.wallet && p.amount <= ceiling);

        state.batch = {
          reference: `CT-${Date.now()}`,
          currency: state.settings?.currency ?? 'KES',
          total: payable.reduce((sum, p) => sum + p.amount, 0),
          transfers: payable,
        };
        state.heldBack = state.payees.filter(p => !payable.includes(p));
        return state;
      });
  disburse:
    name: Send to the mobile money provider
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/disbursements/bulk', state => ({
        batchRef: state.batch.reference,
        items: state.batch.transfers.map(t => ({
          clientRef: t.entitlementId,
          msisdn: t.wallet,
          value: { amount: t.amount, currency: state.batch.currency },
        })),
      }));

      fn(state => {
        state.outcomes = state.data.items.map(item => ({
          entitlementId: item.clientRef,
          paid: item.status === 'SUCCESS',
          receipt: item.financialTransactionId,
          reason: item.error?.message ?? null,
        }));
        return state;
      });
  update-entitlements:
    name: Update the entitlements
    adaptor: "@openfn/language-salesforce@latest"
    body: |
      update('Entitlement__c', state =>
        state.outcomes.map(o => ({
          Id: o.entitlementId,
          Status__c: o.paid ? 'Paid' : 'Failed',
          Receipt__c: o.receipt,
          Failure_Reason__c: o.reason,
        }))
      );
  finance-summary:
    name: Send finance a summary
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      fn(state => {
        const { batch, outcomes, heldBack } = state;
        const failed = outcomes.filter(x => !x.paid).length;
        state.summary = [
          `Batch ${batch.reference}: ${batch.total} ${batch.currency}`,
          `${outcomes.length - failed} paid, ${failed} failed`,
          `Held back: ${heldBack.map(h => h.household).join(', ') || 'none'}`,
        ].join('\n');
        return state;
      });

      send({ from: 'cash@example.org', to: 'finance@example.org', subject: 'Payment run', text: $.summary });
  provider-down:
    name: Warn that the provider failed
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send({
        from: 'cash@example.org',
        to: 'operations@example.org',
        subject: `Batch ${$.batch.reference} was not confirmed`,
        text: `Check ${$.batch.transfers.length} transfers before retrying. ${JSON.stringify($.errors)}`,
      });
triggers:
  cron: { type: cron, cron_expression: "0 8 1 * *" }
edges:
  cron->get-entitlements: { source_trigger: cron, target_job: get-entitlements, condition_type: always }
  get-entitlements->prepare-batch: { source_job: get-entitlements, target_job: prepare-batch, condition_type: on_job_success }
  prepare-batch->disburse: { source_job: prepare-batch, target_job: disburse, condition_type: on_job_success }
  disburse->update-entitlements: { source_job: disburse, target_job: update-entitlements, condition_type: on_job_success }
  disburse->provider-down: { source_job: disburse, target_job: provider-down, condition_type: on_job_failure }
  update-entitlements->finance-summary: { source_job: update-entitlements, target_job: finance-summary, condition_type: on_job_success }

name: Monthly cash transfer payout
jobs:
  get-households:
    name: Get enrolled households
    adaptor: "@openfn/language-commcare@latest"
    body: |
      get('case', { type: 'household', limit: 1000 });

      fn(state => {
        state.households = state.data
          .filter(c => !c.closed && c.properties.enrolment_status === 'approved')
          .map(c => ({
            caseId: c.case_id,
            headName: c.properties.case_name,
            msisdn: c.properties.phone_number,
            size: parseInt(c.properties.hh_members, 10) || 1,
            district: c.properties.admin2,
          }));
        return { ...state, data: {}, references: [] };
      });
  compute-entitlements:
    name: Compute entitlements
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        // finance can override the rate in the input of a manual run
        const rate = state.ratePerPerson ?? 7500;
        state.cycle = new Date().toISOString().slice(0, 7);

        state.payments = state.households.map(hh => ({
          ...hh,
          amount: Math.min(hh.size, 6) * rate,
          reference: `${state.cycle}-${hh.caseId}`,
        }));
        return state;
      });
  disburse:
    name: Disburse by mobile money
    adaptor: "@openfn/language-http@latest"
    body: |
      fn(state => ({ ...state, outcomes: [] }));

      each(
        $.payments,
        post('/disbursements', {
          externalId: $.data.reference,
          payee: { partyIdType: 'MSISDN', partyId: $.data.msisdn },
          value: $.data.amount,
          currency: 'MWK',
        }).then(state => {
          const payment = state.payments[state.index];
          state.outcomes.push({
            caseId: payment.caseId,
            amount: payment.amount,
            paid: state.data.status === 'SUCCESSFUL',
            providerRef: state.data.financialTransactionId,
          });
          return state;
        })
      );
  write-ledger:
    name: Write the ledger
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      insertMany('payout_ledger', state =>
        state.outcomes.map(o => ({
          cycle: state.cycle,
          household_id: o.caseId,
          amount_mwk: o.amount,
          status: o.paid ? 'paid' : 'failed',
          transaction_id: o.providerRef ?? null,
        }))
      );

      fn(state => {
        const paid = state.outcomes.filter(o => o.paid);
        state.summary = {
          paidCount: paid.length,
          failedCount: state.outcomes.length - paid.length,
          totalPaid: paid.reduce((t, o) => t + o.amount, 0),
        };
        return state;
      });
  report:
    name: Report to finance
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send({
        from: 'payments@example.org',
        to: 'finance@example.org',
        subject: `Payout for ${$.cycle}`,
        text: `${$.summary.paidCount} households received ${$.summary.totalPaid} MWK. ${$.summary.failedCount} payments failed.`,
      });

      fn(state => ({ lastCycle: state.cycle }));
triggers:
  cron: { type: cron, cron_expression: "0 7 1 * *" }
edges:
  cron->get-households: { source_trigger: cron, target_job: get-households, condition_type: always }
  get-households->compute-entitlements: { source_job: get-households, target_job: compute-entitlements, condition_type: on_job_success }
  compute-entitlements->disburse: { source_job: compute-entitlements, target_job: disburse, condition_type: on_job_success }
  disburse->write-ledger: { source_job: disburse, target_job: write-ledger, condition_type: on_job_success }
  write-ledger->report: { source_job: write-ledger, target_job: report, condition_type: on_job_success }

name: Weekly microloan arrears follow-up
jobs:
  query-arrears:
    name: Query loans in arrears
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      sql(
        state => `
          SELECT l.loan_no, l.balance_due, l.days_late, b.full_name AS borrower, b.msisdn, b.branch_code
          FROM loan l JOIN borrower b ON b.id = l.borrower_id
          WHERE l.days_late >= ${Number(state.minDaysLate || 7)}`
      );

      fn(state => {
        state.loans = state.data;
        return state;
      });

      sql(() => 'SELECT code, name, manager_email FROM branch');

      fn(state => {
        state.branches = state.data;
        return state;
      });
  text-borrowers:
    name: Text the borrowers
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/messaging/bulk', state => ({
        messages: state.loans
          .filter(loan => loan.msisdn)
          .map(loan => ({
            phone: loan.msisdn,
            text: `${loan.borrower}, ${loan.balance_due} is overdue on loan ${loan.loan_no}.`,
          })),
      }));

      fn(state => {
        state.smsBatch = state.data;
        console.log('Gateway accepted', state.smsBatch.accepted);
        return state;
      });
  group-by-branch:
    name: Group serious cases by branch
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const byBranch = {};
        for (const loan of state.loans) {
          if (loan.days_late < 30) continue;
          (byBranch[loan.branch_code] ||= []).push(loan);
        }
        state.seriousByBranch = byBranch;
        state.branchesToWarn = state.branches.filter(b => byBranch[b.code]);
        return state;
      });
  email-managers:
    name: Email the branch managers
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      each(
        $.branchesToWarn,
        send(state => {
          const branch = state.data;
          const rows = state.seriousByBranch[branch.code].map(
            l => `${l.loan_no}  ${l.borrower}  ${l.days_late} days`
          );
          return {
            from: 'credit@example.org',
            to: branch.manager_email,
            subject: `Arrears over 30 days at ${branch.name}`,
            text: rows.join('\n'),
          };
        })
      );
  update-dashboard:
    name: Update the portfolio sheet
    adaptor: "@openfn/language-googlesheets@latest"
    body: |
      fn(state => {
        const atRisk = state.loans.reduce((sum, l) => sum + Number(l.balance_due), 0);
        const today = new Date().toISOString().slice(0, 10);
        state.sheetRow = [today, state.loans.length, atRisk, state.smsBatch.batchId];
        return state;
      });

      appendValues('1PortfolioAtRiskSheet', { range: 'Weekly!A:D', values: [$.sheetRow] });
triggers:
  cron: { type: cron, cron_expression: "0 6 * * 1" }
edges:
  cron->query-arrears: { source_trigger: cron, target_job: query-arrears, condition_type: always }
  query-arrears->text-borrowers: { source_job: query-arrears, target_job: text-borrowers, condition_type: on_job_success }
  text-borrowers->group-by-branch: { source_job: text-borrowers, target_job: group-by-branch, condition_type: on_job_success }
  group-by-branch->email-managers: { source_job: group-by-branch, target_job: email-managers, condition_type: on_job_success }
  text-borrowers->update-dashboard: { source_job: text-borrowers, target_job: update-dashboard, condition_type: on_job_success }

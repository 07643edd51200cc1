name: Medicine stock to DHIS2
jobs:
  settings:
    name: Settings and mappings
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const now = new Date();
        const lastMonth = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1, 1));

        return {
          period: state.periodOverride || lastMonth.toISOString().slice(0, 7).replace('-', ''),
          dryRun: state.dryRun === true,
          mappings: {
            dataSet: 'stkMonthly1',
            products: { AMOX250: 'deAmox25001', ORS1L: 'deOrs100001', ACT24: 'deAct240001' },
          },
        };
      });
  pull-stock:
    name: Pull stock cards
    adaptor: "@openfn/language-http@latest"
    body: |
      const toLine = card => ({
        orgUnit: card.facility.dhis2Id,
        facility: card.facility.name,
        productCode: card.orderable.code,
        onHand: card.stockOnHand,
        monthlyUse: card.averageConsumption || 0,
      });

      get('/api/stockCardSummaries', { query: { period: $.period, size: 5000 } });

      fn(state => {
        console.log(`${state.data.totalElements} stock cards`);
        return { ...state, stockLines: state.data.content.map(toLine) };
      });
  build-values:
    name: Build data values
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const { stockLines, mappings, period } = state;
        const tracked = stockLines.filter(l => mappings.products[l.productCode]);

        state.valueSet = {
          dataSet: mappings.dataSet,
          dataValues: tracked.map(l => ({
            dataElement: mappings.products[l.productCode],
            orgUnit: l.orgUnit,
            period,
            value: l.onHand,
          })),
        };

        state.shortages = tracked
          .filter(l => l.monthlyUse > 0 && l.onHand < l.monthlyUse)
          .map(l => ({
            site: l.facility,
            item: l.productCode,
            daysLeft: Math.floor((30 * l.onHand) / l.monthlyUse),
          }));
        return state;
      });
  import-values:
    name: Import into DHIS2
    adaptor: "@openfn/language-dhis2@latest"
    body: |
      create('dataValueSets', $.valueSet, { params: { dryRun: $.dryRun } });

      fn(state => {
        const counts = state.data.response?.importCount ?? state.data.importCount;
        state.importStats = { accepted: counts.imported + counts.updated, rejected: counts.ignored };
        return state;
      });
  email-pharmacist:
    name: Email the chief pharmacist
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send(state => {
        let text = `${state.importStats.accepted} values imported, ${state.importStats.rejected} rejected.\n\n`;
        state.shortages.forEach(s => {
          text += `${s.site}: ${s.item} runs out in ${s.daysLeft} days\n`;
        });
        return {
          from: 'lmis@example.org',
          to: 'pharmacy@example.org',
          subject: `Stock report ${state.period}`,
          text,
        };
      });

      fn(() => ({}));
triggers:
  cron: { type: cron, cron_expression: "0 4 5 * *" }
edges:
  cron->settings: { source_trigger: cron, target_job: settings, condition_type: always }
  settings->pull-stock: { source_job: settings, target_job: pull-stock, condition_type: on_job_success }
  pull-stock->build-values: { source_job: pull-stock, target_job: build-values, condition_type: on_job_success }
  build-values->import-values: { source_job: build-values, target_job: import-values, condition_type: on_job_success }
  import-values->email-pharmacist: { source_job: import-values, target_job: email-pharmacist, condition_type: on_job_success }

name: Monthly medicine resupply
jobs:
  pull-stock:
    name: Pull stock cards
    adaptor: "@openfn/language-http@latest"
    body: |
      fn(state => {
        const now = new Date();
        state.period = `${now.getFullYear()}${String(now.getMonth() + 1).padStart(2, '0')}`;
        return state;
      });

      get('/api/stockCardSummaries', { query: { program: $.programCode || 'ESSENTIAL' } });
  shape-stock:
    name: Work out months of stock
    adaptor: "@openfn/language-common@latest"
    body: |
      const toLine = card => ({
        facilityId: card.facility.dhis2Uid,
        sku: card.orderable.productCode,
        product: card.orderable.fullProductName,
        onHand: card.stockOnHand,
        monthlyUse: card.averageConsumption,
      });

      fn(state => {
        const stockLines = state.data.content.map(toLine).map(line => ({
          ...line,
          monthsOfStock: line.monthlyUse > 0 ? line.onHand / line.monthlyUse : 99,
        }));
        return { ...state, data: {}, references: [], stockLines };
      });
  report-stock:
    name: Report stock to DHIS2
    adaptor: "@openfn/language-dhis2@latest"
    body: |
      create(
        'dataValueSets',
        state => ({
          period: state.period,
          dataElementIdScheme: 'code',
          dataValues: state.stockLines.map(({ facilityId, sku, onHand }) => ({
            orgUnit: facilityId,
            dataElement: `SOH_${sku}`,
            value: onHand,
          })),
        })
      );
  place-order:
    name: Place the warehouse order
    adaptor: "@openfn/language-http@latest"
    body: |
      fn(state => {
        const { minMonths = 2, maxMonths = 4 } = state.thresholds || {};
        state.orderItems = state.stockLines
          .filter(l => l.monthsOfStock < minMonths)
          .map(l => ({
            shipTo: l.facilityId,
            itemCode: l.sku,
            description: l.product,
            quantity: Math.ceil(l.monthlyUse * maxMonths - l.onHand),
          }));
        return state;
      });

      post('/orders', { reference: `RS-${$.period}`, lines: $.orderItems });

      fn(state => {
        state.order = { number: state.data.orderNo, eta: state.data.expectedDelivery };
        return state;
      });
  tell-pharmacist:
    name: Tell the regional pharmacist
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send({
        from: 'supply@example.org',
        to: 'pharmacy@example.org',
        subject: `Order ${$.order.number} is due on ${$.order.eta}`,
        text: $.orderItems.map(item => `${item.quantity} x ${item.description}`).join('\n'),
      });
triggers:
  cron: { type: cron, cron_expression: "0 5 28 * *" }
edges:
  cron->pull-stock: { source_trigger: cron, target_job: pull-stock, condition_type: always }
  pull-stock->shape-stock: { source_job: pull-stock, target_job: shape-stock, condition_type: on_job_success }
  shape-stock->report-stock: { source_job: shape-stock, target_job: report-stock, condition_type: on_job_success }
  report-stock->place-order: { source_job: report-stock, target_job: place-order, condition_type: on_job_success }
  place-order->tell-pharmacist: { source_job: place-order, target_job: tell-pharmacist, condition_type: on_job_success }

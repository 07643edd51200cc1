name: School meals resupply
jobs:
  read-stock-report:
    name: Read the stock report
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const form = state.data.form;
        const school = {
          emisCode: form.school_info.emis,
          title: form.school_info.school_name,
          headEmail: form.school_info.contact,
        };
        const stock = [].concat(form.commodities ?? []).map(c => ({
          commodity: c.item,
          onHandKg: +c.closing_balance,
          gramsPerMeal: +c.ration,
        }));
        Object.assign(state, { school, stock, pupilsFed: +form.attendance.avg_daily });
        return state;
      });
  work-out-needs:
    name: Work out needs
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const days = state.coverDays ?? 20;
        const items = state.stock
          .map(s => ({
            commodity: s.commodity,
            kg: Math.ceil((s.gramsPerMeal * state.pupilsFed * days) / 1000 - s.onHandKg),
          }))
          .filter(item => item.kg > 0);
        state.requisition = { items, totalKg: items.reduce((sum, item) => sum + item.kg, 0) };
        return state;
      });
  place-requisition:
    name: Place the requisition
    adaptor: "@openfn/language-http@latest"
    body: |
      post('/lmis/requisitions', {
        facilityCode: $.school.emisCode,
        products: $.requisition.items.map(i => ({ code: i.commodity, requestedQuantity: i.kg })),
      });

      fn(state => {
        const { id, expectedDelivery } = state.data;
        state.requisition = { ...state.requisition, lmisId: id, eta: expectedDelivery };
        return state;
      });
  update-case:
    name: Update the school's case
    adaptor: "@openfn/language-commcare@latest"
    body: |
      submitXls(
        state => [
          {
            external_id: state.school.emisCode,
            open_requisition: state.requisition.lmisId,
            next_delivery: state.requisition.eta,
          },
        ],
        { case_type: 'school', search_field: 'external_id', create_new_cases: 'off' }
      );
  tell-head:
    name: Tell the head teacher
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send({
        from: 'meals@education.example.org',
        to: $.school.headEmail,
        subject: `Food delivery for ${$.school.title}`,
        text: `${$.requisition.totalKg} kg of food should reach you by ${$.requisition.eta}.`,
      });
  flag-lmis-failure:
    name: Flag an LMIS failure
    adaptor: "@openfn/language-mailgun@latest"
    body: |
      send({
        from: 'meals@education.example.org',
        to: 'logistics@education.example.org',
        subject: `Please enter a requisition by hand for ${$.school.emisCode}`,
        text: state => JSON.stringify({ wanted: state.requisition.items, errors: state.errors }, null, 2),
      });
triggers:
  webhook: { type: webhook }
edges:
  webhook->read-stock-report: { source_trigger: webhook, target_job: read-stock-report, condition_type: always }
  read-stock-report->work-out-needs: { source_job: read-stock-report, target_job: work-out-needs, condition_type: on_job_success }
  work-out-needs->place-requisition: { source_job: work-out-needs, target_job: place-requisition, condition_type: js_expression, condition_expression: "state.requisition?.totalKg > 0" }
  place-requisition->update-case: { source_job: place-requisition, target_job: update-case, condition_type: on_job_success }
  update-case->tell-head: { source_job: update-case, target_job: tell-head, condition_type: on_job_success }
  place-requisition->flag-lmis-failure: { source_job: place-requisition, target_job: flag-lmis-failure, condition_type: on_job_failure }

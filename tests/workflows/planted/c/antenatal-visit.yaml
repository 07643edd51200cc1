name: Antenatal visit forms from CommCare
jobs:
  receive-form:
    name: Receive form
    adaptor: "@openfn/language-common@latest"
    body: |
      const lookup = (obj, path) => path.split('.').reduce((o, k) => o?.[k], obj);

      fn(state => {
        state.submission = state.data;

        [
          'id',
          'form.client_id',
          'form.visit_date',
          'form.gestation_weeks',
          'form.vitals.systolic',
          'form.vitals.diastolic',
          'form.vitals.weight_kg',
          'form.meta.username',
        ].forEach(path => {
          if (lookup(state.submission, path) === undefined) {
            throw new Error(`Form has no ${path}`);
          }
        });

        return state;
      });
  assess-risk:
    name: Assess risk
    adaptor: "@openfn/language-common@latest"
    body: |
      fn(state => {
        const { form } = state.submission;
        const reasons = [];

        if (+form.vitals.systolic >= 140 || +form.vitals.diastolic >= 90) reasons.push('high blood pressure');
        if (+form.gestation_weeks > 41) reasons.push('past due date');
        // only present when the health worker ticked at least one
        if (form.danger_signs) reasons.push(...form.danger_signs.split(' '));

        state.riskLevel = reasons.length ? 'high' : 'routine';
        state.riskReasons = reasons;
        return state;
      });
  store-visit:
    name: Store visit
    adaptor: "@openfn/language-postgresql@latest"
    body: |
      upsert('anc_visit', 'form_id', {
        form_id: $.submission.id,
        mother_id: $.submission.form.client_id,
        seen_on: $.submission.form.visit_date,
        gestational_age: $.submission.form.gestation_weeks,
        bp: `${$.submission.form.vitals.systolic}/${$.submission.form.vitals.diastolic}`,
        weight: $.submission.form.vitals.weight_kg,
        risk: $.riskLevel,
      });
  refer-to-hospital:
    name: Refer to hospital
    adaptor: "@openfn/language-fhir@latest"
    body: |
      create('ServiceRequest', state => {
        const visit = state.submission.form;
        return {
          resourceType: 'ServiceRequest',
          status: 'active',
          intent: 'order',
          priority: 'urgent',
          subject: { identifier: { system: 'https://example.org/anc-id', value: visit.client_id } },
          authoredOn: visit.visit_date,
          requester: { display: visit.meta.username },
          reasonCode: state.riskReasons.map(text => ({ text })),
        };
      });

      fn(state => {
        state.referralId = state.data.id;
        return state;
      });
  update-case:
    name: Write the referral back
    adaptor: "@openfn/language-commcare@latest"
    body: |
      submitXls(
        state => [
          {
            external_id: state.submission.form.client_id,
            referral_id: state.referralId,
            referral_status: 'sent',
          },
        ],
        { case_type: 'pregnancy', search_field: 'external_id', create_new_cases: 'off' }
      );
triggers:
  webhook: { type: webhook }
edges:
  webhook->receive-form: { source_trigger: webhook, target_job: receive-form, condition_type: always }
  receive-form->assess-risk: { source_job: receive-form, target_job: assess-risk, condition_type: on_job_success }
  assess-risk->store-visit: { source_job: assess-risk, target_job: store-visit, condition_type: on_job_success }
  store-visit->refer-to-hospital:
    source_job: store-visit
    target_job: refer-to-hospital
    condition_type: js_expression
    condition_expression: "state.riskLevel === 'high'"
  refer-to-hospital->update-case: { source_job: refer-to-hospital, target_job: update-case, condition_type: on_job_success }

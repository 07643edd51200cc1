//! `work-item`: takes an item from an issue tracker to a reviewed change, behind a policy.

mod branch;
mod change;
mod comments;
mod decision;
mod decision_log;
mod diff;
mod earlier;
mod gate;
mod github;
mod origin;
mod policy;
mod policy_file;
mod prepare;
mod publish;
mod receipt;
mod repository;
mod review_verdict;
mod submodules;
mod summary;
mod worktree;

preflow::flow! {
    /// Triages, plans, implements, reviews or publishes an item from an issue tracker.
    program work_item { returns: summary }

    inputs {
        /// What to do with the item.
        kind: Kind,
        /// The item's id in its tracker, such as SHOP-42. The branch is named after it.
        key: String,
        /// The item's title.
        title: String,
        /// The repository's folder. A name such as acme/shop is only shown, and the run's folder is used.
        repo: String = "(the run's folder)",
        /// The item's type in its tracker, such as Bug.
        r#type: String = "Unspecified",
        /// The item's text.
        description: String = "(no description provided)",
        /// A shell command that a change must pass, such as `cargo test`.
        gate: Option<String>,
        /// A TOML file of rules that allow a change, block it, or ask for approval.
        policy: Option<String>,
        /// The branch that a change starts from, or is reviewed against.
        base: Option<String>,
        /// The folder to make the worktree in, instead of one beside the repository.
        worktrees: Option<String>,
        /// Review comments on the item's change, besides those on its pull request.
        comments: Option<String>,
    }
    flags {
        /// Push the change to `origin`, and open a pull request with `gh`.
        publish: bool = false,
        /// When publishing, post the decision receipt and the replies to comments on the pull request.
        comment: bool = true,
    }

    enum Kind { Triage, Spec, Implement, Review, Enrich, Publish }

    /// Finds the repository.
    task locate -> checkout: Checkout { run: blocking repository::locate }

    // The kinds that write no code.

    /// Investigates the item and structures it.
    task triage(checkout) -> triage: Triage { when: kind == Triage, dir: checkout.path }

    /// Plans the implementation.
    task spec(checkout) -> spec: String { when: kind == Spec, dir: checkout.path }

    /// Turns a rough note into a full issue.
    task issue_enrich(checkout) -> issue: Issue { when: kind == Enrich, dir: checkout.path }

    /// Collects the change that is to be reviewed.
    task collect_diff(checkout) -> diff: Diff { when: kind == Review, run: diff::collect }

    /// Reviews the change.
    task review(diff) -> review: String { when: kind == Review, dir: diff.folder }

    /// Reads the review's opening words, for a script to act on.
    task read_review(review) -> review_verdict: ReviewVerdict {
        when: kind == Review,
        run: blocking review_verdict::read,
    }

    // The change. To publish a finished one is to take it through the same steps, with no agent.

    /// Reads the policy, before any agent could touch it.
    task read_policy -> rules: Policy {
        when: matches!(kind, Implement | Publish),
        run: blocking policy_file::read,
    }

    /// Makes a branch and a worktree for the change, or takes up those that the item has.
    task prepare(checkout) -> tree: Worktree {
        when: matches!(kind, Implement | Publish),
        after: [read_policy],
        run: prepare::prepare,
        timeout: "1h",
    }

    repeat 3 until check.passed when matches!(kind, Implement | Publish) {
        /// Makes the change, answers the comments on it, or mends what the gate found.
        task implement(tree, prev change, prev check) -> change: Change {
            when: kind == Implement,
            dir: tree.path,
            edits,
            check: change::check,
        }

        /// Runs the quality gate.
        task run_gate(tree) -> check: Check { after: [implement], run: gate::run, timeout: "1h" }
    }

    /// Commits the change, applies the policy and logs the decision.
    task judge(checkout, tree, rules, change?, check) -> verdict: Verdict {
        when: matches!(kind, Implement | Publish),
        run: decision::decide,
        timeout: "1h",
    }

    /// Fails the run, since the policy forbids the change.
    task block(tree, verdict) {
        when: verdict.decision == Block,
        run: blocking decision::block,
    }

    /// Waits for a person, and checks that the change is still the one that they were shown.
    task approve(tree, verdict) {
        when: verdict.decision == RequireApproval,
        confirm: "Approve the change on {{tree.branch}}?\n\
                  Reason: {{verdict.reason}}\n\
                  Files:{{#each verdict.files}}\n  {{this}}{{/each}}\n\
                  To see it: git diff {{tree.base_commit}} {{verdict.commit}}\
                  {{#if tree.earlier}}\nWhat is new: git diff {{tree.earlier.commit}} {{verdict.commit}}{{/if}}",
        run: decision::accept_approval,
    }

    /// Says what came of the request for approval, and logs a rejection.
    task note_approval(tree?, verdict?) -> approval: Approval {
        when: verdict.decision == RequireApproval,
        after: [approve],
        always,
        run: decision::note_approval,
    }

    /// Pushes the change, and opens or updates its pull request.
    task publish(checkout, tree, change?, verdict) -> pull_request: String {
        when: (kind == Publish || flags.publish)
            && matches!(verdict.decision, Allow | RequireApproval)
            && !verdict.files.is_empty(),
        after: [approve],
        run: publish::publish,
        timeout: "10m",
    }

    /// Writes the receipt as soon as there is a decision.
    task write_receipt(verdict) -> receipt: String {
        when: kind == Implement && !flags.publish,
        run: blocking receipt::write_early,
    }

    /// Writes the receipt once it is known whether there is an approval and a pull request to name.
    task write_published_receipt(verdict?, pull_request?) -> receipt: String {
        when: (kind == Publish || flags.publish) && has(verdict),
        always,
        run: blocking receipt::write,
    }

    /// Posts the receipt on the pull request.
    task post_receipt(tree, verdict, receipt, pull_request) {
        when: flags.comment && has(pull_request),
        run: publish::post_receipt,
        timeout: "10m",
    }

    /// Tells the reviewers what became of their comments.
    task post_replies(tree, change?, verdict, pull_request) {
        when: flags.comment && has(pull_request) && has(tree.earlier.pull_request),
        after: [post_receipt],
        run: publish::post_replies,
        timeout: "10m",
    }

    /// Says what became of the change, and where it is.
    task describe_change(tree?, change?, verdict?, pull_request?) -> outcome: String {
        when: has(tree),
        always,
        run: blocking summary::describe_change,
    }

    /// Says what came of the run.
    task sum_up(triage?, spec?, issue?, review?, outcome?) -> summary: String {
        run: blocking summary::write,
        sink,
        always,
    }

    template decision_receipt(Receipt) { lenient }

    /// The user's own copy of the repository, or a folder in it. It is only ever read.
    struct Checkout { path: String }

    /// A work item, after a look at the code.
    struct Triage {
        /// What is really being asked for or going wrong, in a sentence or two.
        summary: String,
        category: Category,
        priority: Priority,
        /// What the code shows, with paths and lines, in Markdown.
        findings: String,
        /// What someone could check to call the item done.
        acceptance_criteria: Vec<String>,
        /// What must be answered before work can start. Empty if nothing.
        open_questions: Vec<String>,
    }

    enum Category { Bug, Feature, Chore, Question, AlreadyDone }

    enum Priority { Urgent, High, Normal, Low }

    /// An issue that is ready to be filed.
    struct Issue {
        title: String,
        /// Such as Bug, Feature or Task.
        r#type: String,
        /// In Markdown.
        description: String,
    }

    /// The change to review.
    struct Diff {
        /// Where the reviewer works.
        folder: String,
        /// What was compared with what.
        compares: String,
        /// The files in the folder are as the change leaves them.
        checked_out: bool,
        files: Vec<String>,
        /// New files that git does not track yet. They are not in the patch.
        untracked_files: Vec<String>,
        patch: String,
        /// The patch was too long, and stops early.
        cut_short: bool,
    }

    /// What a review opens with. Only a plain approval is one.
    enum ReviewVerdict { Approve, RequestChanges, Unclear }

    /// The place where the change is made.
    struct Worktree {
        path: String,
        branch: String,
        /// The commit that the change starts from.
        base_commit: String,
        /// The branch that a pull request is aimed at.
        base_branch: Option<String>,
        /// The submodules that could not be fetched, if there are any.
        #[doc(hidden)]
        empty_submodules: Option<Vec<String>>,
        /// The work that the branch already had.
        #[doc(hidden)]
        earlier: Option<Earlier>,
    }

    /// A change that is taken up again.
    #[doc(hidden)]
    struct Earlier {
        /// Where the branch stood.
        commit: String,
        /// The account that was last given of it.
        report: Option<Change>,
        /// The URL of its open pull request.
        pull_request: Option<String>,
        /// Oldest first.
        comments: Vec<Comment>,
    }

    #[doc(hidden)]
    struct Comment {
        author: String,
        /// The file and line that it is about. Those of one thread follow each other.
        place: Option<String>,
        text: String,
    }

    /// An account of the whole change, over all rounds.
    struct Change {
        /// The title of the change: one line, in the imperative.
        subject: Option<String>,
        /// What changed and why, in Markdown, for the pull request.
        description: Option<String>,
        /// What was run to check it, and what came of that.
        testing: Option<String>,
        receipt: Option<ChangeReceipt>,
        /// Only for a change that was taken up again.
        #[doc(hidden)]
        revision: Option<Revision>,
    }

    /// What was done since the change was taken up again.
    #[doc(hidden)]
    struct Revision {
        /// The subject of the commit that is added: one line, in the imperative.
        subject: String,
        /// For the reviewers, in Markdown: for each comment, what was done about it, or why nothing was.
        replies: String,
    }

    /// What the change is meant to do, and what it puts at risk.
    struct ChangeReceipt {
        /// One sentence.
        intent: String,
        /// One entry for each surface that the change touches.
        risks: Vec<Risk>,
    }

    struct Risk {
        surface: Surface,
        /// What changed there, and what could go wrong, in a sentence.
        note: String,
    }

    enum Surface { App, Deps, Infra, Auth, Data, Ci }

    /// What the quality gate made of the change.
    struct Check {
        passed: bool,
        /// How the command ended.
        status: String,
        /// The end of what it printed.
        output: String,
        /// The git tree of the files as the gate left them.
        snapshot: String,
    }

    struct Policy {
        /// The file that it came from.
        source: Option<String>,
        /// The decision for a file that no rule names.
        default: Decision,
        rules: Vec<Rule>,
    }

    struct Rule { decision: Decision, paths: Vec<String>, surfaces: Vec<Surface>, reason: Option<String> }

    /// From the mildest to the strictest.
    enum Decision {
        #[serde(rename = "ALLOW")]
        Allow,
        #[serde(rename = "REQUIRE APPROVAL")]
        RequireApproval,
        #[serde(rename = "BLOCK")]
        Block,
    }

    /// What came of a request for approval. It is void if the change had moved on by then.
    enum Approval { Approved, Rejected, Void }

    /// The policy's decision on one commit.
    struct Verdict {
        decision: Decision,
        reason: String,
        evaluator: String,
        timestamp: String,
        commit: String,
        /// Every path that the change touches.
        files: Vec<String>,
        change_receipt: Option<ChangeReceipt>,
    }

    /// The placeholders of decision-receipt.md. Each line and list starts with its own newline, or is empty.
    #[serde(rename_all = "camelCase")]
    struct Receipt {
        decision: Decision,
        approval: Option<Approval>,
        evaluator: String,
        reason: String,
        key: String,
        run_id: String,
        file_count: u64,
        timestamp: String,
        pr_url: String,
        intent_line: String,
        risk_surfaces_line: String,
        pr_line: String,
        surface_notes_list: String,
        changed_files_list: String,
    }
}

preflow::flow! {
    program names;

    inputs { audience: Audience = User, this: String }
    flags { translate: bool = false }
    enum Audience { Users, Developers }
    struct Changes { breaking: bool }

    task collect -> changes: Changes;
    task collect;
    task draft(chnages) { after: [colect], optinal }
    task migrate(changes) { when: changes.braking && flags.transalte }
    task warn { when: changes.breaking }
    task again(prev changes);
}

fn main() {}

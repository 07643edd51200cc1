mod roles {
    preflow::flow! {
        program roles;

        inputs { files: Vec<String>, ready: bool }

        task draft -> notes: String { timeout: "10" }
        task warehouse { seeded }
        task verify { after: [warehouse] }
        task tidy(notes) { sink, always }
        task report { sink }
        for file in files {
            planner plan;
        }
        task go { when: !!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!ready }
    }
}

mod cycle {
    preflow::flow! {
        program cycle;

        task verify -> passed: bool { after: [editors] }
        task judge(passed);
        task wire_ci { edits, after: [judge] }
    }
}

mod confirm {
    preflow::flow! {
        program confirm;

        inputs { title: String }
        task send { confirm: "Send {{titel}}?", run: send }
    }

    async fn send(_: &Context) -> std::io::Result<()> {
        Ok(())
    }
}

mod no_build_script {
    preflow::flow! {
        program greet;

        task say_hello;
    }
}

fn main() {}

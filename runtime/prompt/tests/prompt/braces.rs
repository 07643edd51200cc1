//! Braces that are not placeholders.

use crate::trial::{fault, render};

#[test]
fn other_languages_braces_are_sent_unchanged() {
    for text in [
        r#"Answer like {"a": {"b": 1}}, and call it {name}. }} {"#,
        "Use `style={{ color: 'red' }}`.",
        "```yaml\nname: {{ .Values.name }}\nx: {{ x | upper }}\n{{- if .a }}\n```\n",
        "Text\n\n    {{ .Values.name }}\n",
        "<example>\n```jsx\n<a style={{ color: 'red' }} />\n```\n</example>\n",
        "- item\n\n  ~~~\n  {{ .x }}\n  ~~~\n",
        "At ${{ github.sha }} with ${{ secrets.TOKEN || 'x' }}, if ${{!cancelled()}} and ${{ hashFiles('a') }}.",
        "${{ steps.build.outputs.path }} ${{ matrix.os }} ${{ 1 }}",
    ] {
        assert_eq!(render(text), text);
    }
}

#[test]
fn a_well_formed_tag_is_live_everywhere() {
    assert_eq!(
        render("```json\n{\"a\":{{changes.count}}} {{{range}}}\n```\n`{{range}}`"),
        "```json\n{\"a\":0} {v1..v2}\n```\n`v1..v2`"
    );
    assert_eq!(render("${{range}} ${{changes.count}} ${{#if range}}1{{/if}}"), "$v1..v2 $0 $1");
}

#[test]
fn a_dollar_does_not_hide_a_slip() {
    for (text, code) in [
        ("${{price}}", "P001"),
        ("${{chnages.count}}", "P001"),
        ("${{notes.x}}", "P001"),
        ("${{changes.count}", "P007"),
    ] {
        assert_eq!(fault(text).code(), code, "{text}");
    }
}

#[test]
fn a_malformed_tag_in_prose_is_an_error() {
    for text in [
        "{{range}",
        "{{ range | upper }}",
        "{{{range}}}",
        "{{}}",
        "a {{",
        "{{#with notes}}a{{/with}}",
        "{{#if a b}}{{/if}}",
        "{{! open",
    ] {
        assert_eq!(fault(text).code(), "P007", "{text}");
    }
}

#[test]
fn a_backslash_writes_braces() {
    assert_eq!(
        render(r"\{{range}} \{{ x y \{{{a}}} C:\\{{range}} \\\{{a}} \{ \\"),
        r"{{range}} {{ x y {{{a}}} C:\v1..v2 \{{a}} \{ \\"
    );
}

#[test]
fn literal_keeps_tags_as_text() {
    let vue =
        "{{range}} `{{ user.name }} {{#each rows}}{{this}}{{else}}-{{/each}}` {{ user | upper }}";
    assert_eq!(
        render(&format!("---\nliteral: [user, rows]\n---\n{vue}")),
        vue.replace("{{range}}", "v1..v2")
    );
    assert_eq!(
        render("---\nliteral: code\n---\n{{range}} `{{range}} {{/if}}`"),
        "v1..v2 `{{range}} {{/if}}`"
    );
    assert_eq!(render("---\nliteral: all\n---\n{{range}} \\{{ {{#if\n"), "{{range}} \\{{ {{#if\n");
}

#[test]
fn an_unknown_tag_in_code_offers_the_ways_out() {
    let help = fault("```vue\n{{ message }}\n```").help().unwrap();
    assert!(
        ["\\{{", "literal: [message]", "literal: code", "literal: all"]
            .iter()
            .all(|way| help.contains(way)),
        "{help}"
    );
    assert!(!fault("{{ message }}").help().unwrap().contains("literal"));
}

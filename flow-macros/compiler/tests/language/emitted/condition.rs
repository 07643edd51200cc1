//! Reads the conditions, facts and paths of a table.

use preflow::__private::table::{Condition, Fact, Operand, Operator, Path, Read, Step, Test};

use super::linked;
use super::term::Term;

pub(super) fn read(term: Term) -> Read {
    term.read(|name, read| match name {
        "Read::Plain" => Read::Plain(read.take_item().parse()),
        "Read::Optional" => Read::Optional(read.take_item().parse()),
        "Read::Prev" => Read::Prev(read.take_item().parse()),
        _ => panic!("{name} is no Read"),
    })
}

pub(super) fn condition(term: Term) -> Condition {
    term.read(|_, it| Condition { text: it.take("text").text(), test: test(it.take("test")) })
}

fn test(term: Term) -> Test {
    term.read(|name, it| match name {
        "Test::Not" => Test::Not(Box::leak(Box::new(test(it.take_item())))),
        "Test::All" => Test::All(it.take_item().list(test)),
        "Test::Any" => Test::Any(it.take_item().list(test)),
        "Test::True" => Test::True(path(it.take_item())),
        "Test::OneOf" => Test::OneOf(path(it.take_item()), it.take_item().list(Term::text)),
        "Test::Has" => Test::Has(path(it.take_item())),
        "Test::Empty" => Test::Empty(path(it.take_item())),
        "Test::Compare" => Test::Compare(
            operand(it.take_item()),
            operator(it.take_item()),
            operand(it.take_item()),
        ),
        _ => panic!("{name} is no Test"),
    })
}

fn operand(term: Term) -> &'static Operand {
    Box::leak(Box::new(term.read(|name, it| match name {
        "Operand::Value" => Operand::Value(path(it.take_item())),
        "Operand::Length" => Operand::Length(path(it.take_item())),
        "Operand::Integer" => Operand::Integer(it.take_item().parse()),
        "Operand::Float" => Operand::Float(it.take_item().parse()),
        "Operand::Text" => Operand::Text(it.take_item().text()),
        _ => panic!("{name} is no Operand"),
    })))
}

fn operator(term: Term) -> Operator {
    use Operator::{AtLeast, AtMost, Equal, Greater, Less};
    let is_it = |operator: &Operator| term.name == format!("Operator::{operator:?}");
    [Less, AtMost, Equal, AtLeast, Greater].into_iter().find(is_it).unwrap()
}

pub(super) fn fact(term: Term) -> Fact {
    term.read(|name, it| match name {
        "Fact::Has" => Fact::Has(path(it.take_item())),
        "Fact::IsNot" => Fact::IsNot(path(it.take_item()), it.take_item().list(Term::text)),
        _ => panic!("{name} is no Fact"),
    })
}

pub(super) fn path(term: Term) -> Path {
    term.read(|_, path| Path {
        read: read(path.take("read")),
        steps: path.take("steps").list(step),
    })
}

fn step(term: Term) -> Step {
    term.read(|name, step| match name {
        "Step::Field" => Step::Field(step.take_item().text()),
        "Step::View" => Step::View(linked::view(&step.take_item().name)),
        _ => panic!("{name} is no Step"),
    })
}

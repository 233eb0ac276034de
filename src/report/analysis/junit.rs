//! The verdicts as JUnit XML: a test suite for each shot, with a test case for each actor that is judged.

use super::shots::{AnalysedShot, Analysis, Gate};
use crate::base::diagnostic::printable;
use crate::physics::Finding;
use maud::{Markup, PreEscaped, html};

impl Analysis<'_> {
    pub(crate) fn junit_xml(&self) -> String {
        let document = html! {
            (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
            testsuites name="sweatbox analyze" {
                @for shot in &self.shots {
                    (suite(shot, &self.gate))
                }
                @for (input, message) in &self.failed_inputs {
                    testsuite name=(printable(input)) tests="1" failures="0" errors="1" {
                        testcase name="load" classname=(printable(input)) {
                            error message=(printable(message)) {}
                        }
                    }
                }
            }
        };
        document.into_string() + "\n"
    }
}

fn suite(shot: &AnalysedShot, gate: &Gate) -> Markup {
    let title = printable(&shot.title()).to_string();
    let faults = gate.faults(shot);
    let judged: Vec<_> = shot.actors.iter().filter(|actor| gate.judges(actor.name())).collect();
    let faults_of =
        |name: &str| -> Vec<&Finding> { faults.iter().filter(|fault| fault.0 == name).map(|fault| fault.1).collect() };
    let failures = judged.iter().filter(|actor| !faults_of(actor.name()).is_empty()).count();
    html! {
        testsuite name=(title) tests=(judged.len()) failures=(failures) errors="0" {
            @for actor in &judged {
                testcase name=(printable(actor.name())) classname=(title) {
                    @if let [first, ..] = faults_of(actor.name())[..] {
                        failure type=(first.kind) message=(printable(&first.message)) {
                            @for fault in faults_of(actor.name()) {
                                (fault.frames) " " (fault.kind) ": " (printable(&fault.message)) "\n"
                            }
                        }
                    }
                    system-out { @for row in actor.finding_rows() { (printable(&row.join(" "))) "\n" } }
                }
            }
        }
    }
}

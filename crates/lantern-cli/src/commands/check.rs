//! `lantern check`.

use lantern_parity::internal::{CaseFile, CaseJudge, Error, FOREIGN, Submission};
use lantern_report::{CaseResult, Report, Selection, Status, details};
use lantern_scene::fault_names;

use crate::arguments::Check;
use crate::meter::Meter;
use crate::terminal::{say, say_json, table_of, take_folder};

pub(crate) fn check(arguments: &Check) -> Result<Status, Error> {
    let (settings, Check { image, part, .. }) = (arguments.judging.settings(), arguments);
    let (file, out) = (CaseFile::one(&arguments.case, &settings), arguments.out.as_deref());
    let _turn = out.map(take_folder).transpose()?;
    let mut result = match part.scope() {
        Ok(scope) => {
            let meter = Meter::new(1);
            let observer = meter.observer(&file.name);
            CaseJudge::new(&file, &settings, &observer).check(Submission::Path(image), &scope, out)
        }
        Err(error) => CaseResult::error(&file.name, FOREIGN, error),
    };
    result.reproduce =
        Some(settings.check_command(&file, image, part.mask.as_deref(), part.ignore_alpha));
    if let Some(out) = out {
        Report::new(Vec::new(), Selection::default(), vec![result.clone()], fault_names())
            .write(out)?;
    }
    if arguments.json {
        say_json(&result)?;
    }
    if let (Some(cause), Some(message)) = (result.cause, &result.message) {
        return Err(Error { cause, message: message.clone(), place: None });
    }
    if !arguments.json {
        let table = table_of(std::slice::from_ref(&result));
        say(format!("{}\n{}\n{}", table.header(), table.row(&result), details(&result, out)));
    }
    Ok(result.status())
}

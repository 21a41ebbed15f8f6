//! `lantern check`.

use lantern_parity::internal::{self as parity, CaseFile, Error, read_picture};
use lantern_report::{Report, Selection, Status, details, prepare_folder};
use lantern_verdict::fault_names;

use crate::arguments::Check;
use crate::terminal::{say, say_json, table_of};

pub(crate) fn check(arguments: &Check) -> Result<Status, Error> {
    let (file, out) = (CaseFile::new(&arguments.case), arguments.out.as_deref());
    out.map(prepare_folder).transpose()?;
    let settings = arguments.judging.settings();
    let mut result = match read_picture(&arguments.image) {
        Ok(picture) => parity::check(&file, &settings, &picture, out),
        Err(error) => parity::error_result(&file, parity::FOREIGN, error),
    };
    result.reproduce = Some(settings.check_command(&file, &arguments.image));
    if let Some(out) = out {
        Report::new(Vec::new(), Selection::default(), vec![result.clone()], fault_names())
            .write(out)?;
    }
    if arguments.json {
        say_json(&result)?;
    }
    if let (Some(cause), Some(message)) = (result.cause, &result.message) {
        return Err(Error { cause, message: message.clone() });
    }
    if !arguments.json {
        let table = table_of(std::slice::from_ref(&result));
        say(format!("{}\n{}\n{}", table.header(), table.row(&result), details(&result, out)));
    }
    Ok(result.status())
}

//! What a pass needs.

/// How much of a subject was judged.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The reference that it was compared with, if it was.
    pub reference: Option<String>,
    /// The values that are narrow, on both sides if there are two.
    pub narrow: u64,
}

impl Evidence {
    /// Why that is too little for a pass.
    pub fn shortfalls(&self) -> Option<String> {
        (self.narrow == 0).then(|| match &self.reference {
            Some(name) => {
                format!("no value is narrow both here and in {name}, so nothing was compared")
            }
            None => "no value has a narrow range, so nothing was judged".to_owned(),
        })
    }
}

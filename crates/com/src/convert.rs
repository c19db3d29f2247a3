//! Keys and values as COM has them: `FULLPROPSPEC` and `PROPVARIANT`.
#![allow(unsafe_code, non_snake_case)]

use std::mem::ManuallyDrop;

use sieva_core::{DateTime, PropertyId, PropertyKey, Uuid, Value, ValueType};
use windows::Win32::Foundation::{E_OUTOFMEMORY, FILETIME};
use windows::Win32::Storage::IndexServer::FULLPROPSPEC;
use windows::Win32::System::Com::StructuredStorage::*;
use windows::Win32::System::Com::{BLOB, CoTaskMemAlloc, CoTaskMemFree};
use windows::Win32::System::Variant::*;
use windows::core::{GUID, HSTRING, PWSTR, Result};

/// Makes `FULLPROPSPEC`s, and owns the names that they point to.
#[derive(Default)]
pub struct Specs(std::collections::HashSet<HSTRING>);

impl Specs {
    /// The spec of `key`, which is valid for as long as this is.
    pub fn of(&mut self, key: &PropertyKey) -> FULLPROPSPEC {
        let property = match &key.id {
            PropertyId::Number(id) => PROPSPEC { ulKind: PRSPEC_PROPID, Anonymous: PROPSPEC_0 { propid: *id } },
            PropertyId::Name(name) => {
                // Clones of an `HSTRING` share their characters.
                let name = HSTRING::from(name);
                let kept = self.0.get(&name).cloned().unwrap_or(name);
                let lpwstr = PWSTR(kept.as_ptr().cast_mut());
                self.0.insert(kept);
                PROPSPEC { ulKind: PRSPEC_LPWSTR, Anonymous: PROPSPEC_0 { lpwstr } }
            }
        };
        FULLPROPSPEC { guidPropSet: GUID::from_u128(key.set.as_u128()), psProperty: property }
    }
}

/// The key that `spec` names, unless it is malformed.
///
/// # Safety
/// A name that it points to is terminated.
pub unsafe fn key_of(spec: &FULLPROPSPEC) -> Option<PropertyKey> {
    let (set, id) = (Uuid::from_u128(spec.guidPropSet.to_u128()), spec.psProperty.Anonymous);
    // SAFETY: the kind says which field is set.
    unsafe {
        match spec.psProperty.ulKind {
            PRSPEC_PROPID => Some(PropertyKey::new(set, id.propid)),
            PRSPEC_LPWSTR => Some(PropertyKey::named(set, text_at(id.lpwstr)?)),
            _ => None,
        }
    }
}

/// `value` in the type that Windows gives its key. A number that does not fit that keeps all its digits.
pub fn to_variant(value: &Value, wanted: Option<ValueType>) -> Result<PROPVARIANT> {
    let made = |vt, contents| PROPVARIANT { Anonymous: PROPVARIANT_0 { Anonymous: tagged(vt, contents) } };
    Ok(match value {
        Value::Text(text) => made(VT_LPWSTR, PROPVARIANT_0_0_0 { pwszVal: task_text(text)? }),
        Value::Texts(texts) => {
            let (cElems, pElems) = task_copy(&texts.iter().map(|text| task_text(text)).collect::<Result<Vec<_>>>()?)?;
            made(VT_VECTOR | VT_LPWSTR, PROPVARIANT_0_0_0 { calpwstr: CALPWSTR { cElems, pElems } })
        }
        &Value::Integer(number) => match wanted {
            Some(ValueType::U8) => u8::try_from(number).map(Into::into),
            Some(ValueType::U16) => u16::try_from(number).map(Into::into),
            Some(ValueType::U32) => u32::try_from(number).map(Into::into),
            Some(ValueType::U64) => u64::try_from(number).map(Into::into),
            _ => i32::try_from(number).map(Into::into),
        }
        .unwrap_or_else(|_| number.into()),
        &Value::Float(number) => number.into(),
        Value::Floats(numbers) => {
            let (cElems, pElems) = task_copy(numbers)?;
            made(VT_VECTOR | VT_R8, PROPVARIANT_0_0_0 { cadbl: CADBL { cElems, pElems } })
        }
        &Value::Bool(flag) => flag.into(),
        Value::Date(date) => {
            let ticks = date.filetime();
            let filetime = FILETIME { dwLowDateTime: ticks as u32, dwHighDateTime: (ticks >> 32) as u32 };
            made(VT_FILETIME, PROPVARIANT_0_0_0 { filetime })
        }
        Value::Bytes(bytes) => {
            let (cbSize, pBlobData) = task_copy(bytes)?;
            made(VT_BLOB, PROPVARIANT_0_0_0 { blob: BLOB { cbSize, pBlobData } })
        }
    })
}

/// The value in `variant`, if sieva has a type for it.
pub fn from_variant(variant: &PROPVARIANT) -> Option<Value> {
    if variant.vt().0 & VT_VECTOR.0 == 0 {
        return scalar(variant);
    }
    let item_type = VARENUM(variant.vt().0 & !VT_VECTOR.0);
    let size = match item_type {
        VT_I1 | VT_UI1 => 1,
        VT_I2 | VT_UI2 | VT_BOOL => 2,
        VT_I4 | VT_UI4 | VT_R4 => 4,
        VT_I8 | VT_UI8 | VT_R8 | VT_DATE | VT_FILETIME => 8,
        VT_LPSTR | VT_LPWSTR | VT_BSTR => size_of::<usize>(),
        VT_VARIANT => size_of::<PROPVARIANT>(),
        _ => return None,
    };
    // SAFETY: every vector is a count and a pointer to that many items. Each item is lent to a variant of its type,
    // which is not cleared.
    let items = unsafe {
        let CAUB { cElems, pElems } = variant.Anonymous.Anonymous.Anonymous.caub;
        (0..if pElems.is_null() { 0 } else { cElems as usize }).filter_map(move |index| {
            let (item, mut contents) = (pElems.add(index * size), PROPVARIANT_0_0_0::default());
            if item_type == VT_VARIANT {
                return scalar(&*item.cast());
            }
            item.copy_to_nonoverlapping((&raw mut contents).cast(), size);
            let lent = PROPVARIANT { Anonymous: PROPVARIANT_0 { Anonymous: tagged(item_type, contents) } };
            scalar(&ManuallyDrop::new(lent))
        })
    };
    Value::from_items(&items.collect::<Vec<_>>())
}

fn scalar(variant: &PROPVARIANT) -> Option<Value> {
    // SAFETY: the type says which field is set.
    unsafe {
        let contents = &variant.Anonymous.Anonymous.Anonymous;
        Some(match variant.vt() {
            VT_EMPTY | VT_NULL => return None,
            VT_I1 | VT_UI1 | VT_I2 | VT_UI2 | VT_I4 | VT_UI4 | VT_I8 => PropVariantToInt64(variant).ok()?.into(),
            VT_INT => contents.intVal.into(),
            VT_UINT => contents.uintVal.into(),
            VT_UI8 => contents.uhVal.into(),
            VT_R4 => f64::from(contents.fltVal).into(),
            VT_R8 => contents.dblVal.into(),
            VT_BOOL => contents.boolVal.as_bool().into(),
            VT_DATE => DateTime::from_automation(contents.date)?.into(),
            VT_FILETIME => DateTime::from_filetime(contents.uhVal)?.into(),
            VT_BLOB if !contents.blob.pBlobData.is_null() => {
                Value::Bytes(std::slice::from_raw_parts(contents.blob.pBlobData, contents.blob.cbSize as usize).into())
            }
            _ => take_task_text(PropVariantToStringAlloc(variant).ok()?)?.into(),
        })
    }
}

fn tagged(vt: VARENUM, contents: PROPVARIANT_0_0_0) -> ManuallyDrop<PROPVARIANT_0_0> {
    ManuallyDrop::new(PROPVARIANT_0_0 { vt, wReserved1: 0, wReserved2: 0, wReserved3: 0, Anonymous: contents })
}

/// The count of `items`, and a copy of them for the other side to free with `CoTaskMemFree`.
pub fn task_copy<T>(items: &[T]) -> Result<(u32, *mut T)> {
    // SAFETY: the new memory is as large as the items, and aligned for any type.
    unsafe {
        let copy = CoTaskMemAlloc(size_of_val(items)).cast::<T>();
        if copy.is_null() {
            return Err(E_OUTOFMEMORY.into());
        }
        copy.copy_from_nonoverlapping(items.as_ptr(), items.len());
        Ok((items.len() as u32, copy))
    }
}

/// A terminated copy of `text`, for the other side to free with `CoTaskMemFree`.
pub fn task_text(text: &str) -> Result<PWSTR> {
    task_copy(&text.encode_utf16().chain([0]).collect::<Vec<_>>()).map(|(_, units)| PWSTR(units))
}

/// Reads and frees a string that the other side allocated.
///
/// # Safety
/// It is null, or terminated and from `CoTaskMemAlloc`.
pub unsafe fn take_task_text(text: PWSTR) -> Option<String> {
    // SAFETY: the caller's promise.
    unsafe {
        let copy = text_at(text);
        CoTaskMemFree(Some(text.0.cast()));
        copy
    }
}

unsafe fn text_at(text: PWSTR) -> Option<String> {
    // SAFETY: the caller's promise that it is null or terminated.
    (!text.is_null()).then(|| String::from_utf16_lossy(unsafe { text.as_wide() }))
}

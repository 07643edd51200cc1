//! Three agent tasks with typed values, short enough for a very small model.
//!
//! Each prompt shows an empty `questions`. A strict schema requires that field, and such a model would fill
//! it until it is cut off.

preflow::flow! {
    /// Writes a postcard from a country's capital.
    program postcard;

    inputs { country: String }

    enum Weather { Sunny, Rainy }

    struct Place { capital: String, in_europe: bool }

    task locate -> place: Place;
    task forecast(place) -> weather: Weather;
    task greet(place, weather) -> greeting: String;
}
